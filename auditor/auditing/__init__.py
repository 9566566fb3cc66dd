"""The audit as a whole: the pipeline, and what accepts or fixes its findings."""
