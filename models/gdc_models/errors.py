class GdcError(Exception):
    """Something that the user can put right. The message names the cause."""


class Stopped(Exception):
    """Raised by a checkpoint to abandon the work that called it."""


def first_line(error: BaseException) -> str:
    """A library's error, cut down to fit inside one of our messages."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)
