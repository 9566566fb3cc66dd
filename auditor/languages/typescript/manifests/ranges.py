"""What npm takes in place of a version: a range, a tag, an alias or an address."""

import re
from functools import cache, reduce
from operator import and_, or_
from typing import Any

from packaging.ranges import VersionRange

from auditor.base.dependencies import Dependency, Need, releases
from auditor.languages.typescript.manifests.documents import Document, Keys

_ALIAS = re.compile(r"npm:/?(@[^@/]+/[^@/]+|[^@/]+)(?:@([^/]*))?(?:/.*)?")
_TAG = re.compile(r"(?![vxX]\d*(?:\.|$))[A-Za-z][\w.-]*")
_EXACT = re.compile(r"[=v\s]*\d+\.\d+\.\d+(?:[-+][\w.+-]+)?")
_AFTER_OPERATOR = re.compile(r"(?<=[<>=^~])\s*v?")
_PRE_RELEASE = re.compile(r"(?:alpha|beta|rc)(?:\.?\d+)?")
_NEAR_PRE_RELEASE = re.compile(r"~((\d+\.\d+)\.\d+-\S+)")
"""The library would end such a range before its final release."""
_LONGEST = 256


def dependency(
    name: str, wanted: str, need: Need, document: Document, keys: Keys, home: str = ""
) -> Dependency:
    """An alias counts as the package that it stands for."""
    if alias := _ALIAS.fullmatch(wanted := wanted.strip()):
        name, wanted = alias[1], alias[2] or ""
    try:
        versions, problem = _admitted(wanted), ""
    except ValueError:
        versions, problem = None, f"`{wanted[:80]}` is no valid range for {name}"
    start, end = document.span(*keys)
    return Dependency(
        name=name,
        text=f"{name}@{wanted or '*'}",
        versions=versions,
        need=need,
        source=document.source,
        start=start,
        end=end,
        home=home,
        group=name if need is Need.EXTRA else "",
        is_pin=bool(_EXACT.fullmatch(wanted)),
        problem=problem,
    )


@cache
def _admitted(wanted: str) -> VersionRange | None:
    """None for an address. A tag may be moved to any release."""
    if ":" in wanted or "/" in wanted or wanted.endswith((".tgz", ".tar.gz")):
        return None
    if _TAG.fullmatch(wanted):
        return releases("")
    if len(wanted) > _LONGEST:
        raise ValueError(wanted)
    return reduce(or_, map(_all_of, wanted.split("||")))


def _all_of(comparators: str) -> VersionRange:
    """The library reads each one. Its reading of a whole range lets `2.0.0-rc.1` admit 2.0.0."""
    from semantic_version import NpmSpec  # Python projects never need it

    tight = _AFTER_OPERATOR.sub("", comparators.replace("~>", "~"))
    words = _NEAR_PRE_RELEASE.sub(r">=\1 <=\2", tight).split()
    if len(words) == 3 and words[1] == "-":
        words = [f">={words[0].removeprefix('v')}", f"<={words[2].removeprefix('v')}"]
    if not all(map(NpmSpec.Parser.NPM_SPEC_BLOCK.match, words)):
        raise ValueError(comparators)
    bounds = (bound for each in words for bound in NpmSpec.Parser.parse_simple(each))
    return reduce(and_, (releases(b.operator + _release(b.target)) for b in bounds), releases(""))


def _release(version: Any) -> str:
    """A label that has no counterpart, as in `2.0.0-0`, comes before all other pre-releases."""
    final, label = version.truncate(), ".".join(version.prerelease)
    if not label:
        return str(final)
    return f"{final}-{label}" if _PRE_RELEASE.fullmatch(label) else f"{final}.dev0"
