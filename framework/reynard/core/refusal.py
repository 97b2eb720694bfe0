class Refusal(Exception):
    """Raise it to say no to a request. The client gets `code` to act on and `message` to show.

    It is not logged, unless nobody waits for the outcome, as in a timer. Then it is a warning.
    """

    code: str
    """A word for programs, such as `notYourTurn`."""
    message: str
    """A sentence for people."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = str(code)
        # Half a surrogate pair could not be sent.
        self.message = str(message).encode(errors="replace").decode()

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"
