"""Who a recorded decision is by, when the caller names nobody."""

import getpass


def operator() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"
