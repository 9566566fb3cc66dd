"""The JSON of manifests, which may have comments and trailing commas."""

import json
from typing import Any


def read_object(data: bytes) -> dict[str, Any]:
    """Empty where the file is absent or damaged. A manifest's own reader reports that."""
    import pyjson5  # few Python projects need it

    try:
        found = pyjson5.decode(data.decode(json.detect_encoding(data)), maxdepth=100)
    except (pyjson5.Json5Exception, UnicodeError):
        return {}
    return found if isinstance(found, dict) else {}
