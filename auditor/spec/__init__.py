"""What one revision of one protocol says, as loaded from a rules file."""
