"""How a project chooses between the eras."""
