"""How the cluster refuses a request when a node or Redis fails."""

from ..core.refusal import Refusal


def unavailable() -> Refusal:
    return Refusal("unavailable", "Another part of the server did not answer in time. Try again.")


class NoAnswer(Refusal):
    """Another node could not be reached, as opposed to one that has refused."""

    def __init__(self) -> None:
        super().__init__("unavailable", unavailable().message)


class DirectoryDown(Refusal):
    """Redis has failed. Players may see the message, so the cause is kept apart, for the log."""

    def __init__(self, cause: str) -> None:
        super().__init__("unavailable", unavailable().message)
        self.cause = cause.removesuffix(".")
