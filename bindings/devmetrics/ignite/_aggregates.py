import numbers
from typing import Any

import torch

from devmetrics.ignite._adapter import PlainAdapter, as_tensor


class _Aggregate(PlainAdapter):
    required_output_keys = None

    def _inputs(self, output: Any) -> tuple[Any, ...]:
        if isinstance(output, torch.Tensor):  # a vector is one sample
            return (output if output.dim() > 1 else output.unsqueeze(0),)
        if not isinstance(output, numbers.Real):
            raise TypeError(
                f"{type(self).__name__}: the output must be a number or a tensor, "
                f"but is {type(output)}"
            )
        return (float(output),)


class Average(_Aggregate):
    def _result(self, value: Any) -> Any:
        return as_tensor(value)


class GeometricAverage(_Aggregate):
    def _result(self, value: Any) -> Any:
        return float(value) if as_tensor(value).numel() == 1 else value
