"""Which language a file is in."""

from auditor.base.source import Source
from auditor.languages.python import source as python
from auditor.languages.typescript import source as typescript

CODE_SUFFIXES = (*python.SUFFIXES, *typescript.SUFFIXES)


def source_of(path: str, data: bytes) -> Source:
    if path.endswith(python.SUFFIXES):
        return python.PythonSource(path, data)
    is_script = path.endswith(typescript.SUFFIXES)
    return typescript.ScriptSource(path, data) if is_script else Source(path, data)


def language_of(path: str) -> str:
    """As its authors would name it."""
    if path.endswith(python.SUFFIXES):
        return "Python"
    if not path.endswith(typescript.SUFFIXES):
        return "Text"
    return "TypeScript" if path.endswith(("ts", "tsx")) else "JavaScript"
