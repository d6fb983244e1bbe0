"""Networks that score the options of a matrix, and the files that hold them."""
