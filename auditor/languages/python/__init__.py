"""Python. Importing this does not import its parser."""
