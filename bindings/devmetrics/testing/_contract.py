"""What every metric promises, as checks on one metric and some batches."""

import contextlib
import copy
import functools
import io
import itertools
import random
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import torch

from devmetrics import _native
from devmetrics._custom import overrides
from devmetrics.testing._batches import Batch, CannotJoinError, joined
from devmetrics.testing._comparing import Expected

_FLOATS = (torch.float32, torch.float16, torch.bfloat16)
_NARROW_INTEGERS = (torch.uint8, torch.int8, torch.int16, torch.int32)
_KEEP_IN_STATES = "Keep all the data in the declared states, and none in attributes."


def check_metric(
    cls: Callable[[], Any] | _native.Metric | _native.MetricGroup,
    batches: Iterable[Any],
    *,
    dtypes: Sequence[torch.dtype] = _FLOATS,
    smallest_batch: int = 1,
    tolerance: float = 1e-5,
) -> None:
    """Raises AssertionError, with a sentence on what is wrong, if the metric breaks the contract.

    The contract is that the value does not depend on the split into batches, the order of merges,
    saving, copying, the number of ranks, or the dtype beyond its rounding.

    `cls` is a class, a function that makes a metric, or a metric, whose own data is left alone.
    Each batch is a tuple of arguments for update(), a dict of them by name, or a single one.
    `dtypes` are the float dtypes to try; a metric may refuse one with an error. No batch is cut
    into fewer samples than `smallest_batch`. `tolerance` is relative to the value.
    """
    given = [Batch.of(batch) for batch in batches]
    if smallest_batch < 1 or not tolerance >= 0:
        raise ValueError(
            f"check_metric: smallest_batch is {smallest_batch} and tolerance is {tolerance}; "
            "give at least 1 and at least 0"
        )
    if sum(map(len, given)) < 2:
        raise ValueError("check_metric: batches has fewer than 2 samples; give a few batches")
    contract = _Contract(_maker_of(cls), given, smallest_batch, tolerance)
    contract.check_repeats()
    contract.check_splits()
    contract.check_merges()
    contract.check_saving()
    contract.check_ranks()
    contract.check_dtypes(dtypes)


def _maker_of(cls: Any) -> Callable[[], Any]:
    def make() -> Any:
        is_metric = isinstance(cls, _native.Metric | _native.MetricGroup)
        metric = cls.clone() if is_metric else cls() if callable(cls) else cls
        if not isinstance(metric, _native.Metric | _native.MetricGroup):
            raise TypeError(
                "check_metric: cls must be a devmetrics metric, its class or a function that "
                f"makes one, but gave a {type(metric).__name__}"
            )
        if is_metric:
            metric.reset()
        return metric

    return make


def _value(metric: Any) -> Any:
    return overrides.computed(metric, sync=False)


def _fed(metric: Any, batches: Iterable[Batch]) -> Any:
    for batch in batches:
        own = batch.with_tensors(torch.clone)
        metric.update(*own.inputs, **own.named)
    return metric


class _Contract:
    def __init__(
        self, make: Callable[[], Any], batches: list[Batch], smallest: int, tolerance: float
    ) -> None:
        self._make, self._batches = make, batches
        self._smallest, self._tolerance = smallest, tolerance
        self._name = type(make()).__name__
        with self._stage("on the batches as they were given"):
            self._value = self._value_of(batches)
        floats = (x for batch in batches for x in batch.tensors() if x.is_floating_point())
        rounding = max((torch.finfo(x.dtype).eps for x in floats), default=0)
        # Kernels may order their sums by the batch's size.
        rounding = min(rounding, torch.finfo(torch.float32).eps)
        self._expected = Expected(self._value, tolerance, self._neighbours(batches, 4 * rounding))

    def check_repeats(self) -> None:
        metric = self._make()
        for batch in self._batches:
            own = batch.with_tensors(torch.clone)
            metric.update(*own.inputs, **own.named)
            if Expected(list(batch.tensors())).difference(list(own.tensors())):
                raise AssertionError(
                    f"{self._name}: update() changed one of its arguments. Use no op that works in "
                    "place on them."
                )
        advice = "The value must follow from the data alone, with nothing random in it."
        # Not by the usual margins, which randomness would have widened.
        alike = Expected(self._value, self._tolerance)
        self._expect("in a second run on the same batches", lambda: _value(metric), advice, alike)
        self._expect("in a second call of compute()", lambda: _value(metric), _KEEP_IN_STATES)
        metric.reset()
        self._expect(
            "after reset() and the same batches again",
            lambda: _value(_fed(metric, self._batches)),
            _KEEP_IN_STATES,
        )

    def check_splits(self) -> None:
        for how, batches in self._splits():
            self._expect(
                how,
                functools.partial(self._value_of, batches),
                "A sample's row must not depend on the other samples of its batch, as it does "
                "through a mean, a maximum or a count of the batch; leave such steps to finish.",
            )

    def check_merges(self) -> None:
        shards = self._shards()
        for how, order in [("in their order", shards), ("in reverse order", shards[::-1])]:
            self._expect(
                f"when parts of the data are merged {how}",
                functools.partial(self._merged, order, lambda metric: metric),
                f"{_KEEP_IN_STATES} The value must not depend on the order of a list's rows.",
            )

    def check_saving(self) -> None:
        first, *rest = self._shards()
        later = [batch for shard in rest for batch in shard]
        ways: list[tuple[str, Callable[[Any], Any]]] = [
            ("state_dict() and load_state_dict()", self._by_state_dict),
            ("save() and load()", self._by_file),
            ("copy.deepcopy(), which works as pickle does", copy.deepcopy),
            ("clone()", lambda metric: metric.clone()),
        ]
        for how, resume in ways:
            self._expect(
                f"when it goes on after {how}",
                functools.partial(self._resumed, first, resume, later),
                _KEEP_IN_STATES,
            )

    def check_ranks(self) -> None:
        """Ranks exchange their states and nothing else, as these do."""
        shards = self._shards()
        self._expect(
            "on simulated ranks that are uneven, one of them with no data",
            functools.partial(self._merged, [[], *shards[1:], shards[0]], self._by_state_dict),
            _KEEP_IN_STATES,
        )

    def check_dtypes(self, dtypes: Sequence[torch.dtype]) -> None:
        tensors = [x for batch in self._batches for x in batch.tensors()]
        for dtype in dtypes if any(x.is_floating_point() for x in tensors) else ():
            narrow = self._cast(self._batches, torch.is_floating_point, dtype)
            if all(map(_is_finite_like, (x for b in narrow for x in b.tensors()), tensors)):
                wide = self._cast(narrow, torch.is_floating_point, torch.float64)
                self._compare_dtypes(narrow, wide, dtype, torch.float64, torch.finfo(dtype).eps)
        for dtype in {x.dtype for x in tensors}.intersection(_NARROW_INTEGERS):
            wide = self._cast(self._batches, lambda x: x.dtype in _NARROW_INTEGERS, torch.int64)
            self._compare_dtypes(self._batches, wide, dtype, torch.int64, 0)

    def _compare_dtypes(
        self,
        narrow: list[Batch],
        wide: list[Batch],
        dtype: torch.dtype,
        wide_dtype: torch.dtype,
        rounding: float,
    ) -> None:
        try:
            exact = self._value_of(wide)
            got = self._value_of(narrow)
        except (TypeError, ValueError, RuntimeError):  # a refusal is no wrong number
            return
        tolerance = max(self._tolerance, 4 * rounding)
        expected = Expected(exact, tolerance, self._neighbours(wide, 2 * rounding))
        if difference := expected.difference(got):
            raise AssertionError(
                f"{self._name}: with inputs of {dtype}, its value {difference} as it is for the "
                f"same numbers in {wide_dtype}. Arithmetic in a narrow dtype overflows or loses "
                "digits; convert the inputs first, as with .double()."
            )

    @staticmethod
    def _cast(
        batches: list[Batch], applies: Callable[[torch.Tensor], bool], dtype: torch.dtype
    ) -> list[Batch]:
        return [batch.with_tensors(lambda x: x.to(dtype) if applies(x) else x) for batch in batches]

    def _neighbours(self, batches: list[Batch], rounding: float) -> Iterator[Any]:
        """The values of inputs that are moved by a relative `rounding`, each up or down."""
        for signs in [(1, 1), (-1, -1), (1, -1), (-1, 1)] if rounding else ():
            moved = [_moved(batch, rounding, signs) for batch in batches]
            with contextlib.suppress(TypeError, ValueError, RuntimeError):  # out of their range
                yield self._value_of(moved)

    def _splits(self) -> Iterator[tuple[str, list[Batch]]]:
        whole = self._batches
        with contextlib.suppress(CannotJoinError):
            whole = [joined(self._batches)]
            yield "with all the samples in one batch", whole
        first_few = [self._smallest * (i + 1) for i in range(8)]
        yield f"with some batches of only {self._smallest}", self._cut(whole, lambda n: first_few)
        yield "with each batch cut in two", self._cut(self._batches, lambda n: [n // 2])
        draw = random.Random(0)
        yield (
            "with the batches cut at random",
            self._cut(whole, lambda n: draw.choices(range(n), k=3)),
        )

    def _cut(self, batches: list[Batch], cuts_for: Callable[[int], list[int]]) -> list[Batch]:
        pieces = []
        for batch in filter(len, batches):
            cuts = [0]
            for cut in sorted(cuts_for(len(batch))):
                if cuts[-1] + self._smallest <= cut <= len(batch) - self._smallest:
                    cuts.append(cut)
            pieces += batch.cut_at(cuts)
        return pieces

    def _shards(self) -> list[list[Batch]]:
        """Three uneven parts of the data, in its order."""
        batches = self._batches
        if len(batches) < 3:
            batches = self._cut(batches, lambda n: [max(n // 5, 1), n // 2])
        return [batches[:1], batches[1:2], batches[2:]]

    def _value_of(self, batches: list[Batch]) -> Any:
        return _value(_fed(self._make(), batches))

    def _merged(self, shards: list[list[Batch]], carry: Callable[[Any], Any]) -> Any:
        first, *others = (carry(_fed(self._make(), shard)) for shard in shards)
        for other in others:
            first.merge(other)
        return _value(first)

    def _resumed(self, first: list[Batch], resume: Callable[[Any], Any], later: list[Batch]) -> Any:
        original = _fed(self._make(), first)
        resumed = resume(original)
        original.reset()  # which the other must not notice
        return _value(_fed(resumed, later))

    def _by_state_dict(self, metric: Any) -> Any:
        file, resumed = io.BytesIO(), self._make()
        torch.save(metric.state_dict(), file)
        resumed.load_state_dict(torch.load(io.BytesIO(file.getvalue()), weights_only=True))
        return resumed

    def _by_file(self, metric: Any) -> Any:
        resumed = self._make()
        with tempfile.TemporaryDirectory() as folder:
            metric.save(Path(folder, "state"))
            resumed.load(Path(folder, "state"))
        return resumed

    def _expect(
        self, how: str, value: Callable[[], Any], advice: str, expected: Expected | None = None
    ) -> None:
        with self._stage(how):
            got = value()
        if difference := (expected or self._expected).difference(got):
            raise AssertionError(
                f"{self._name}: {how}, its value {difference} as it is for the batches that were "
                f"given. {advice}"
            )

    @contextlib.contextmanager
    def _stage(self, how: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise AssertionError(
                f"{self._name}: {how}, it raised {type(error).__name__}: {error}"
            ) from error


def _is_finite_like(narrow: torch.Tensor, original: torch.Tensor) -> bool:
    """A value that the dtype cannot hold says nothing about the metric."""
    return bool((narrow.isfinite() == original.isfinite()).all())


def _moved(batch: Batch, rounding: float, signs: tuple[int, int]) -> Batch:
    """Tensors take the signs in turn. Whole numbers stay, since they may be labels."""
    turns = itertools.cycle(signs)

    def move(x: torch.Tensor) -> torch.Tensor:
        sign = next(turns)
        is_measured = x.is_floating_point() and not x.eq(x.round()).all()
        return x * (1 + sign * rounding) if is_measured else x

    return batch.with_tensors(move)
