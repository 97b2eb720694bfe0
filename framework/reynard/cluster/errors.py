from ..core.refusal import Refusal


def unavailable() -> Refusal:
    return Refusal("unavailable", "Another part of the server did not answer in time. Try again.")


class DirectoryDown(Refusal):
    """Players may see the message, so the cause is kept apart, for the log."""

    def __init__(self, cause: str) -> None:
        super().__init__("unavailable", unavailable().message)
        self.cause = cause.removesuffix(".")
