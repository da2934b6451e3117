import re


class GdcError(Exception):
    """Something that the user can put right. The message names the cause."""


class Stopped(Exception):
    """Raised by a checkpoint to abandon the work that called it."""


OUT_OF_MEMORY = "There is not enough memory; close other programs, or use a smaller model."


def is_out_of_memory(error: BaseException) -> bool:
    """Each of torch's allocators has its own words for it."""
    signs = r"(?i)MemoryError|out of memory|allocate memory|bad_alloc|ALLOC_FAILED|could not create a memory"
    return re.search(signs, f"{type(error).__name__} {error}") is not None


def cause_of(error: BaseException) -> str:
    return OUT_OF_MEMORY if is_out_of_memory(error) else first_line(error)


def first_line(error: BaseException) -> str:
    """A library's error, cut down to fit inside one of our messages."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)
