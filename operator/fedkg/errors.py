"""The errors that a user is meant to read."""


class FedkgError(Exception):
    """A failure whose message is complete: commands print it with no traceback."""

    exit_status = 1


class InputError(FedkgError):
    """Bad input. The message names the file, the row, the cause and the cure."""

    exit_status = 2
