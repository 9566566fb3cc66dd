class AuditError(Exception):
    """The audit could not be done. The message is one line that names the cause."""


class UnreadableError(Exception):
    """One file could not be analysed; the others still can."""

    def __init__(self, cause: str, line: int = 1) -> None:
        super().__init__(cause)
        self.cause = cause
        self.line = line
