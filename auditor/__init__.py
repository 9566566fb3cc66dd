"""Find stale protocol assumptions in source code. All that is not exported here is private."""

from importlib import import_module
from typing import TYPE_CHECKING

from auditor.errors import AuditError
from auditor.version import VERSION as __version__

if TYPE_CHECKING:
    from auditor.finding import Citation, Finding, Place, Result, Severity
    from auditor.pipeline import audit

__all__ = [
    "AuditError",
    "Citation",
    "Finding",
    "Place",
    "Result",
    "Severity",
    "__version__",
    "audit",
]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `--help` and the parser processes start quickly.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = "auditor.pipeline" if name == "audit" else "auditor.finding"
    return getattr(import_module(home), name)
