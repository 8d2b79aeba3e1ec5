"""What every function in _functions.py does: it scores one batch with a new metric."""

from typing import Any, NoReturn

import torch

from devmetrics import _gradients, _native
from devmetrics._custom import arguments, values
from devmetrics._placement.wrappers import whole


class _WithGradientOf(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, formula: torch.Tensor, value: torch.Tensor) -> torch.Tensor:
        return value.clone()

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        return gradient, None


class _WithoutGradient(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, name: str, value: torch.Tensor, *inputs: Any) -> torch.Tensor:
        context.metric = name
        return value.clone()

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> NoReturn:
        raise RuntimeError(
            f"{context.metric} has no gradient, but a backward pass reached it; detach its value "
            "or its inputs, or use a metric that the reference lists as differentiable, with no "
            "mask or weights"
        )


def score(name: str, batch: tuple[Any, ...], options: dict[str, Any], groups: Any = None) -> Any:
    named = {key: each for key, each in options.items() if _is_for_update(key, each)}
    metric = getattr(_native, name)(**{key: x for key, x in options.items() if key not in named})
    named = {
        key: whole(each) for key, each in (named | {"groups": groups}).items() if each is not None
    }
    batch = tuple(whole(each) for each in batch if each is not None)
    tensors = [leaf for _, leaf in values.leaves(batch) if isinstance(leaf, torch.Tensor)]
    tracked = [each for each in tensors if each.requires_grad and torch.is_grad_enabled()]
    has_formula = bool(tracked) and name in _gradients.FORMULAS and not named
    if has_formula:  # once, for both the core and the formula
        batch = metric._placed(arguments.borrowed(metric, batch, {})[0])
    metric.update(*batch, **named)
    if getattr(metric, "_gives_dict", True):
        return metric.compute(sync=False)
    value = metric.compute_tensor()
    if has_formula:
        value = _WithGradientOf.apply(_formula_of(name, metric, batch, value.dtype), value)
    elif tracked and isinstance(value, torch.Tensor):
        value = _WithoutGradient.apply(name, value, *tracked)
    if isinstance(value, torch.Tensor) and value.is_floating_point():
        dtypes = (str(getattr(leaf, "dtype", "")) for _, leaf in values.leaves(batch))
        return value if any(each.endswith("float64") for each in dtypes) else value.float()
    return value


def _is_for_update(keyword: str, value: Any) -> bool:
    """CohenKappa's option named weights is a string, and the option spacing has one dimension."""
    if keyword == "spacing":
        return torch.as_tensor(value if value is not None else 1.0).dim() > 1
    return keyword in ("mask", "ids", "weights") and not isinstance(value, str)


def _formula_of(
    name: str, metric: _native.Metric, batch: tuple[Any, ...], dtype: torch.dtype
) -> torch.Tensor:
    like = next(each for each in batch if isinstance(each, torch.Tensor))
    inputs = [x if torch.is_tensor(x) else like.new_full((), x, dtype=dtype) for x in batch]
    with torch.autocast(like.device.type, enabled=False):
        if metric._extractor is not None:
            inputs = [metric._extractor(each) for each in inputs]
        labels = inputs[1:] if name in _gradients.LABELLED else []
        numbers = (each.to(dtype) for each in inputs[: len(inputs) - len(labels)])
        return _gradients.FORMULAS[name](*numbers, *labels, **metric.options)
