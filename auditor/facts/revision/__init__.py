"""What a revision renamed, removed and newly requires."""
