"""One module for each question, run with `python -m`."""
