"""For the reference solutions of this scenario."""

import email
from email.utils import parsedate_to_datetime
from pathlib import Path


def letters():
    """All of them, the oldest first."""
    found = [email.message_from_bytes(path.read_bytes()) for path in Path("mail").glob("*/*.eml")]
    return sorted(found, key=lambda letter: parsedate_to_datetime(letter["Date"]))
