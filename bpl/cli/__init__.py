"""The command line of `python -m bpl`."""
