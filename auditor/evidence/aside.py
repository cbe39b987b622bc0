"""The end of an error's message that is shown and never saved, because it names the user's hosts."""

ASIDE = "\n(not saved) "


def without_aside(message: str) -> str:
    return message.partition(ASIDE)[0]
