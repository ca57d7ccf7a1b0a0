class ThreadbackError(Exception):
    """A problem the user can act on. Its message names the cause and the next step."""
