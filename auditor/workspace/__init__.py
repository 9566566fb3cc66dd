"""From paths on disk to projects, and from their files to trees."""
