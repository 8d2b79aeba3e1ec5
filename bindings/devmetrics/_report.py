from collections.abc import Iterable

_COLUMNS = ("precision", "recall", "f1-score", "support")


class Report(dict[str, dict[str, float]]):
    """A ClassificationReport's value: a dict with scikit-learn's keys, which prints as a table."""

    def __init__(self, names: Iterable[str], rows: Iterable[Iterable[float]], table: str) -> None:
        for name, row in zip(names, rows, strict=True):
            self[name] = dict(zip(_COLUMNS, row, strict=True))
        self._table = table

    def __str__(self) -> str:
        return self._table
