"""The tree that every language lowers to."""
