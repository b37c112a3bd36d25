"""The formats of `check`, one to a file."""
