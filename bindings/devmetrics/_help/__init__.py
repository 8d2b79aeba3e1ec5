"""Gives each built-in metric a docstring with its formula, inputs, options and an example."""

from devmetrics import _native


class _Docstring:
    """It is written when it is read, so that importing the package loads none of the text."""

    def __init__(self, name: str, brief: str) -> None:
        self._name, self._brief = name, brief

    def __get__(self, instance: object, owner: type | None = None) -> str:
        from devmetrics._help.page import page_of
        from devmetrics._help.plain_text import docstring

        page = page_of(self._name)
        return docstring(page) if page else self._brief


def add_docstrings() -> None:
    for family in _native._families():
        for definition in family["definitions"]:
            kind = getattr(_native, definition["name"])
            kind.__doc__ = _Docstring(definition["name"], kind.__doc__)
