"""Are the strokes that BPL infers from an image those that its drawer made?"""
