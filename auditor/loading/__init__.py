"""From paths on disk to lowered trees."""
