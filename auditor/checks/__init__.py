"""The checks: pure functions from facts and rules to reports."""

from collections.abc import Callable, Iterator

from auditor.checks import (
    codes,
    dependencies,
    envelopes,
    files,
    negotiation,
    oracles,
    revision,
    sdk,
    values,
)
from auditor.checks.report import Report
from auditor.facts import Facts
from auditor.spec.model import Spec

Check = Callable[[Facts, Spec], Iterator[Report]]

CHECKS: dict[str, Check] = {
    "stale-error-code": codes.stale_error_code,
    "reserved-error-code": codes.reserved_error_code,
    "hardcoded-error-code": codes.hardcoded_error_code,
    "tautological-test": oracles.tautological_test,
    "stale-fixture": oracles.stale_fixture,
    "unsafe-fallback": negotiation.unsafe_fallback,
    "negotiation-branch": negotiation.negotiation_branch,
    "incomplete-envelope": envelopes.incomplete_envelope,
    "unknown-meta-key": envelopes.unknown_meta_key,
    "wrong-lane": negotiation.wrong_lane,
    "provisional-value": revision.provisional_value,
    "missing-result-field": revision.missing_result_field,
    "invalid-wire-value": values.invalid_wire_value,
    "removed-feature": revision.removed_feature,
    "deprecated-feature": revision.deprecated_feature,
    "missing-requirement": revision.missing_requirement,
    "stale-dependency": dependencies.stale_dependency,
    "stale-sdk-use": sdk.stale_sdk_use,
    "unreadable-file": files.unreadable_file,
}

UNUSED_SUPPRESSION = "unused-suppression"
"""It judges what the other checks found, so it runs after them."""

CHECK_NAMES = (*CHECKS, UNUSED_SUPPRESSION)
