"""Output formats. They see only a result, never a tree, and each is imported when it is used."""

from collections.abc import Sequence
from typing import TextIO

from auditor.finding import Finding, Result


def write_result(form: str, result: Result, shown: Sequence[Finding], stream: TextIO) -> None:
    match form:
        case "text":
            from auditor.render.text import print_text

            return print_text(result, shown, stream)
        case "json":
            from auditor.render.json import render_json as render
        case "sarif":
            from auditor.render.sarif import render_sarif as render
        case "github":
            from auditor.render.annotations import render_github as render
        case _:
            from auditor.render.annotations import render_gitlab as render
    stream.write(render(result, shown))
    return None
