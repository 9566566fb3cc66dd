"""The libcst walker."""

import re

import libcst as cst

from auditor.base.errors import UnreadableError
from auditor.languages.python.walker.scopes import settle_scopes
from auditor.languages.python.walker.statements import StatementWalker
from auditor.syntax import ir

_TEMPLATE_PREFIX = re.compile(r"""(?i)(?<=[\s(\[{,=:+])(r?)t(r?["'])""")


def lower_python(text: str) -> ir.File:
    try:
        module, text = _parse(text)
    except cst.ParserSyntaxError as error:
        line = min(error.raw_line, text.count("\n") + 1)
        raise UnreadableError("it has a syntax error", line) from error
    except (cst.CSTValidationError, cst.CSTLogicError, SyntaxError) as error:
        raise UnreadableError(f"it has a syntax error ({error})") from error
    walker = StatementWalker(text)
    tree = ir.File(0, len(text), walker.statements(module.body), walker.finish())
    settle_scopes(tree, walker.declared_outer)
    return tree


def _parse(text: str) -> tuple[cst.Module, str]:
    try:
        return cst.parse_module(text), text
    except cst.CSTLogicError:
        # libcst cannot join adjacent t-strings. As f-strings they mean the same to us.
        text = _TEMPLATE_PREFIX.sub(r"\1f\2", text)
        return cst.parse_module(text), text
