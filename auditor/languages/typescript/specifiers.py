"""An import's specifier as the tree has it: dotted names, and a level for what is relative.

"../lib/wire.js"                 level 2, "lib.wire"
"@scope/sdk/server/index.js"     level 0, "@scope/sdk.server.index"
"""

import posixpath
import re

_SUFFIX = re.compile(r"\.[cm]?[jt]sx?$")
_REGISTRY = re.compile(r"^(?:npm|jsr):|(?<=[^/:])@[^/]*")
_DOT = "\N{ONE DOT LEADER}"
"""Stands for a dot within one name."""


def dotted_name(specifier: str) -> tuple[str, int]:
    if specifier.startswith(("npm:", "jsr:")):
        specifier = _REGISTRY.sub("", specifier)
    is_relative = specifier.partition("/")[0] in (".", "..")
    parts = (posixpath.normpath(specifier) if is_relative else specifier).split("/")
    level = is_relative + parts.count("..")
    if specifier.startswith("@"):
        parts[:2] = ["/".join(parts[:2])]
    names = [each for each in parts if each not in (".", "..", "")]
    if names and (is_relative or len(names) > 1):
        names[-1] = without_suffix(names[-1])
    return ".".join(each.replace(".", _DOT) for each in names), level


def path_named(dotted: str) -> str:
    """The specifier again, without its suffix and its leading dots."""
    return dotted.replace(".", "/").replace(_DOT, ".")


def package_of(specifier: str) -> str:
    dotted, level = dotted_name(specifier)
    return "" if level else dotted.partition(".")[0]


def without_suffix(path: str) -> str:
    return _SUFFIX.sub("", path)
