"""Past these, input is refused with its cause. Each lies well above what real projects hold."""

MEGABYTE = 1_000_000

SEARCHED_BYTES = 100 * MEGABYTE
PARSED_BYTES = 3 * MEGABYTE
NESTING = 250
PARSE_SECONDS = 30
ARCHIVE_BYTES = 1000 * MEGABYTE
ARCHIVE_MEMBERS = 100_000
CACHE_BYTES = 200 * MEGABYTE

# Past these, a question about the code is answered with "unknown".
STEPS = 120_000
STEPS_PER_NODE = 10
"""A long function has that many more."""
LONGEST_TRAIL = 24
