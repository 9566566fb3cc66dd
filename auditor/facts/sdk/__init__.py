"""Uses of an SDK that one of its releases breaks."""
