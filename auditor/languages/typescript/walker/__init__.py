"""The tree-sitter walker."""

import re
from collections.abc import Iterator

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from auditor.languages.typescript.walker.modules import ModuleWalker
from auditor.syntax import ir

_WIDE = re.compile(r"[^\x01-\x7f]")
# The grammar binds `a && b!.c` as `(a && b)!.c`, and knows no `import("x")` within a type.
_NON_NULL = re.compile(rb"(?<=[\w\])])!(?=[.\[])")
_IMPORTED_TYPE = re.compile(rb"(?<=typeof )import\([^()\n]*\)|import\([^()\n]*\)(?=\.[A-Z])")


def lower_script(text: str, suffix: str) -> ir.File:
    root = _parse(text, suffix)
    tree = ModuleWalker(text).file(root)
    tree.comments = list(_directives(text, root))
    tree.damaged = list(_errors(root))
    return tree


def _parse(text: str, suffix: str) -> Node:
    """Of a copy with one byte for each character, so that its offsets are those of the text."""
    grammars = tree_sitter_typescript
    is_plain = suffix in (".ts", ".mts", ".cts")
    parser = Parser(
        Language(grammars.language_typescript() if is_plain else grammars.language_tsx())
    )
    data = _WIDE.sub(lambda found: "_" if found[0].isprintable() else " ", text).encode()
    if "t" in suffix:
        data = _NON_NULL.sub(b" ", data)
    root = parser.parse(data).root_node
    if root.has_error and _IMPORTED_TYPE.search(data):
        root = parser.parse(_IMPORTED_TYPE.sub(lambda found: b"_" * len(found[0]), data)).root_node
    return root


def _directives(text: str, root: Node) -> Iterator[int]:
    """Where the comments that speak to us start, or their lines that do."""
    for found in re.finditer("spec-auditor:", text):
        node = root.descendant_for_byte_range(*found.span())
        if node and node.type == "comment":
            yield max(node.start_byte, text.rfind("\n", 0, found.start()) + 1)


def _errors(root: Node) -> Iterator[int]:
    pending = [root]
    while pending:
        if (node := pending.pop()).is_error:
            yield node.start_byte
        else:
            pending += reversed([each for each in node.children if each.has_error])
