from abc import ABC, abstractmethod
from typing import Any, TypeAlias

Inputs: TypeAlias = tuple[Any, ...]
Named: TypeAlias = dict[str, Any]


class Script(ABC):
    """Clones share their script, so it holds no data. Each method gets the metric or the group."""

    @abstractmethod
    def update(self, owner: Any, inputs: Inputs, named: Named) -> None: ...

    @abstractmethod
    def compute(self, owner: Any, sync: bool, group: Any) -> Any: ...

    @abstractmethod
    def compute_tensor(self, owner: Any) -> Any: ...

    @abstractmethod
    def check_merges(self, owner: Any, other: Any) -> None:
        """Raises for a difference that only Python can see. The core checks the rest."""

    def after_reset(self, owner: Any) -> None:  # noqa: B027
        pass

    def takes(self, owner: Any, keyword: str) -> bool:
        """Whether update() takes this keyword, besides those of the built-in metrics."""
        return False
