"""What the releases of an SDK break, as data."""
