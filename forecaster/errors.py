"""The two ways in which a command fails."""


class InputError(Exception):
    """Something that the user supplied is wrong, and nothing was changed (exit 2).

    Each problem names its file, row and cause.
    """

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(self.problems)


class ServiceError(Exception):
    """A weather feed, the mail server, the database or the disk failed (exit 1)."""
