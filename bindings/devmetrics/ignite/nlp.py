"""Mirrors ignite.metrics.nlp."""

import math
from collections.abc import Sequence
from typing import Any

from devmetrics.ignite._adapter import Adapter, Device, PlainAdapter, Transform, as_tensor, identity


class Bleu(Adapter):
    def __init__(
        self,
        ngram: int = 4,
        smooth: str = "no_smooth",
        output_transform: Transform = identity,
        device: Device = "cpu",
        average: str = "macro",
    ) -> None:
        self.average = average
        self._options = {"ngram": ngram, "smooth": smooth, "average": average}
        super().__init__(output_transform, device)

    def _result(self, value: Any) -> Any:
        return as_tensor(value) if self.average == "macro" else value


class Rouge(Adapter):
    def __init__(
        self,
        variants: Sequence[str | int] | None = None,
        multiref: str = "average",
        alpha: float = 0,
        output_transform: Transform = identity,
        device: Device = "cpu",
    ) -> None:
        self._options = {"variants": variants or "1,2,4,L", "multiref": multiref, "alpha": alpha}
        super().__init__(output_transform, device)


class RougeN(Adapter):
    def __init__(
        self,
        ngram: int = 4,
        multiref: str = "average",
        alpha: float = 0,
        output_transform: Transform = identity,
        device: Device = "cpu",
    ) -> None:
        self._options = {"ngram": ngram, "multiref": multiref, "alpha": alpha}
        super().__init__(output_transform, device)


class RougeL(Adapter):
    def __init__(
        self,
        multiref: str = "average",
        alpha: float = 0,
        output_transform: Transform = identity,
        device: Device = "cpu",
    ) -> None:
        self._options = {"multiref": multiref, "alpha": alpha}
        super().__init__(output_transform, device)


class CharacterErrorRate(PlainAdapter):
    _undefined = 0.0

    def _result(self, value: Any) -> Any:
        return 1.0 if math.isinf(value) else value  # every reference was empty


class Perplexity(Adapter):
    def __init__(
        self,
        output_transform: Transform = identity,
        device: Device = "cpu",
        ignore_index: int = -100,
    ) -> None:
        self._options = {"ignore_index": ignore_index}
        super().__init__(output_transform, device)
