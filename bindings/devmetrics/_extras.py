import importlib
from types import ModuleType


def require(module: str, extra: str) -> ModuleType:
    """Imports an optional dependency, or says which extra brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if not module.startswith(str(error.name)):
            raise
        message = f"this needs {error.name}; install it with: pip install 'devmetrics[{extra}]'"
        raise ModuleNotFoundError(message, name=error.name) from None
