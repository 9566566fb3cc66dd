"""For a revision that renames what is on the wire: which dialect each place speaks."""
