"""Compare kernel approximations with `run`, `report` and `verify`, and use them with `KernelFeatures`."""

from typing import TYPE_CHECKING, Any

from ._commands import Finding, Verification, report, run, verify
from ._program import Error, version

if TYPE_CHECKING:
    from ._transformer import KernelFeatures

__all__ = ["Error", "Finding", "KernelFeatures", "Verification", "report", "run", "verify"]


def __getattr__(name: str) -> Any:
    # Only the transformer needs scikit-learn, which also takes a second to import.
    if name == "KernelFeatures":
        from ._transformer import KernelFeatures
        return KernelFeatures
    if name == "__version__":
        return version()
    raise AttributeError(f"module 'rffbench' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
