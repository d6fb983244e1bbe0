"""The ink model's fixed parameters. Lengths are in pixels."""

CANVAS = 105
POINT_SPACING = 1.5
FEWEST_POINTS, MOST_POINTS = 10, 200  # of one sub-stroke
FULL_INK = 2.0  # the most ink at one point, and the least in one sub-stroke
NO_INK = 2.2e-6  # a sub-stroke with less than this has not moved at all
CORNER, SIDE, CENTRE = 0.25, 0.5, 3.0  # the 3 x 3 filter that broadens a line
BLUR_RADIUS = 5
BLUR_RANGE = (0.5, 16.0)
PIXEL_NOISE_RANGE = (1e-4, 0.5)
