"""Trees on demand, from the cache or from the parser processes."""
