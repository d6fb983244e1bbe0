"""From splines to the probability of each pixel, and the likelihood of an image."""
