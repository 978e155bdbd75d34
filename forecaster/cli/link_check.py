"""What `check` says of the links that mail will hold."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from forecaster.settings.config import Config
from forecaster.settings.mail import is_this_machine


def link_lines(config: Config) -> Iterator[str]:
    if config.site_url:
        yield f"Mail links to the map at {config.site_url} (site_url)."
    if forms := config.service.public_address(config.site_url):
        yield f"Its forms for reports from a phone, and for unsubscribing, are at {forms}."
    else:
        yield "Mail has no form for reports from a phone: that needs url, under [service]."


def link_warnings(config: Config) -> Iterator[str]:
    if not config.site_url:
        example = config.service.url or "https://example.org/risk/"
        yield f'There is no site_url, so alerts do not link to the map. Add site_url = "{example}".'
    addresses = {"site_url": config.site_url, "url, under [service],": config.service.url}
    for key, address in addresses.items():
        if config.mail and address and is_this_machine(urlsplit(address).hostname or ""):
            yield (
                f"{key} is {address}, so links in mail open on this machine alone. "
                "Give the address that your readers use."
            )
