from enum import Enum

VERSION = "2026-07-28"  # expect: tautological-test


class Code(Enum):
    HEADER_MISMATCH = -32020  # expect: tautological-test
