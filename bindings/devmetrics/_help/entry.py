"""The parts of a metric's help that its definition does not give."""

from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Entry:
    """Prose is wrapped anew, and may hold `code` and lists. The other parts keep their lines."""

    title: str
    formula: str
    explanation: str
    inputs: str
    # Each option's text is looked up here, then in the family's OPTIONS, then in the common ones.
    options: dict[str, str] = field(default_factory=dict)
    # The opening lines of the example, if several metrics share them.
    data: str = ""
    example: str
