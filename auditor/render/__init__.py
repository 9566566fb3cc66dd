"""Output formats. They see only a result, never a tree."""
