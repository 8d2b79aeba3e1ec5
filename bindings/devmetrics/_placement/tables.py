"""Tables as text."""

from collections.abc import Sequence


def aligned(rows: Sequence[Sequence[str | int]]) -> str:
    """Numbers are aligned on the right, and text on the left."""
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(f"{cell:{width}}" for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in rows
    )
