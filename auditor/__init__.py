"""Find stale protocol assumptions in source code. All that is not exported here is private."""

from importlib import import_module
from typing import TYPE_CHECKING

from auditor.base.errors import AuditError
from auditor.base.version import VERSION as __version__

if TYPE_CHECKING:
    from auditor.auditing.pipeline import audit
    from auditor.base.finding import Citation, Finding, Place, Result, Severity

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
    home = "auditor.auditing.pipeline" if name == "audit" else "auditor.base.finding"
    return getattr(import_module(home), name)
