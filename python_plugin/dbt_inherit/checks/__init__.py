"""One file to a check. `inspector.py` lists them."""
