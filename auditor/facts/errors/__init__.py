"""Error codes: what each means, and whether a peer would misunderstand it."""
