"""Wire values, and what the tests know of them."""
