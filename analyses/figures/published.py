"""The prior that Lake, Salakhutdinov and Tenenbaum (2015) learned from 30 alphabets, in percent."""

STROKE_COUNTS = 30.3, 30.0, 21.3, 10.6, 4.3, 1.7, 0.8, 0.5, 0.4, 0.2  # of 1 to 10 strokes
RELATIONS = {"Independent": 33.6, "At start": 5.5, "At end": 10.5, "Along": 50.4}
