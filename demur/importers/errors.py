"""The fault that stops a whole import."""


class UnusableFileError(Exception):
    """Raised where an InvalidInputError would cost one row. Its message follows the file's path."""
