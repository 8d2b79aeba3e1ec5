"""Mirrors ignite.metrics.rec_sys."""

from typing import Any

from devmetrics.ignite._adapter import Adapter, Device, Transform, identity


class _Retrieval(Adapter):
    def _result(self, value: Any) -> Any:
        return value.tolist()


class HitRate(_Retrieval):
    def __init__(
        self,
        top_k: list[int] | int = 1,
        ignore_zero_hits: bool = True,
        output_transform: Transform = identity,
        device: Device = "cpu",
        skip_unrolling: bool = False,
    ) -> None:
        self.top_k = sorted(top_k) if isinstance(top_k, list) else [top_k]
        self._options = {"top_k": self.top_k, "ignore_zero_hits": ignore_zero_hits}
        super().__init__(output_transform, device, skip_unrolling)


class NDCG(_Retrieval):
    def __init__(
        self,
        top_k: list[int],
        ignore_zero_hits: bool = True,
        relevance_threshold: float = 1.0,
        gain_function: str = "exp_rank",
        output_transform: Transform = identity,
        device: Device = "cpu",
        skip_unrolling: bool = False,
    ) -> None:
        self.top_k = sorted(top_k)
        self._options = {
            "top_k": self.top_k,
            "ignore_zero_hits": ignore_zero_hits,
            "relevance_threshold": relevance_threshold,
            "gain_function": gain_function,
        }
        super().__init__(output_transform, device, skip_unrolling)
