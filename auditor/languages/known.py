from auditor.languages.python.language import PYTHON
from auditor.languages.typescript.language import TYPESCRIPT

FRONT_ENDS = (PYTHON, TYPESCRIPT)
