"""Text from files and their names, made safe to show."""

import unicodedata


def printable(text: str) -> str:
    """With escapes for control characters, and for the bytes of a name that is not UTF-8."""
    return "".join(
        ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") else c for c in text
    )
