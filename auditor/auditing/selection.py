"""Which findings are asked for, by names such as `check` and `check:rule`."""

from collections.abc import Iterable, Sequence

from auditor.base.errors import AuditError
from auditor.base.toml import suggestion
from auditor.checks import CHECK_NAMES
from auditor.checks.rules import rules_of
from auditor.spec.model import Spec


class Selection:
    def __init__(self, select: Iterable[str], ignore: Iterable[str], specs: Sequence[Spec]) -> None:
        self._selected, self._ignored = set(select) or set(CHECK_NAMES), set(ignore)
        for name in sorted(self._selected | self._ignored):
            if fault := unknown(name, specs):
                raise AuditError(f"unknown {fault}")
        named = {each.partition(":")[0] for each in self._selected}
        self.checks = [each for each in CHECK_NAMES if each in named - self._ignored]
        """Those that must run."""

    def has(self, check: str, rule: str) -> bool:
        names = {check, f"{check}:{rule}"}
        return bool(names & self._selected) and not names & self._ignored

    def covers(self, check: str, rule: str) -> bool:
        """Like `has`, but with no rule it asks for all of the check's."""
        is_partial = any(each.startswith(f"{check}:") for each in self._ignored)
        return self.has(check, rule) and bool(rule or not is_partial)


def unknown(name: str, specs: Sequence[Spec]) -> str:
    """What it names that does not exist, or ""."""
    check, is_narrowed, rule = name.partition(":")
    if check not in CHECK_NAMES:
        return f"check `{check}`{suggestion(check, CHECK_NAMES)}"
    if is_narrowed and not any(rule in rules_of(check, spec) for spec in specs):
        rules = list(dict.fromkeys(each for spec in specs for each in rules_of(check, spec)))
        return f"rule `{rule}` of `{check}`{suggestion(rule, rules)}"
    return ""
