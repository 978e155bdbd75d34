"""Templates of pages that need no network, and share one style sheet."""

import jinja2


def report_templates(package: str) -> jinja2.Environment:
    loaders = [jinja2.PackageLoader(name) for name in (package, "forecaster.training.report")]
    return jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
