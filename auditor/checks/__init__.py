"""The checks: pure functions from facts and rules to reports."""

from collections.abc import Callable, Iterator

from auditor.checks import codes, files, oracles
from auditor.checks.reporter import Report
from auditor.facts import Facts
from auditor.spec.model import Spec

Check = Callable[[Facts, Spec], Iterator[Report]]

CHECKS: dict[str, Check] = {
    "stale-error-code": codes.stale_error_code,
    "reserved-error-code": codes.reserved_error_code,
    "hardcoded-error-code": codes.hardcoded_error_code,
    "tautological-test": oracles.tautological_test,
    "stale-fixture": oracles.stale_fixture,
    "unreadable-file": files.unreadable_file,
}
