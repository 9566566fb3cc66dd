from enum import Enum

VERSION = "2026-07-28"


class Code(Enum):
    HEADER_MISMATCH = -32020
