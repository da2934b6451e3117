"""Use cases, shared by the page, the command line and Python callers."""
