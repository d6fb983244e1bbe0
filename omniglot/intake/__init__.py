"""From a picture of any kind to Omniglot's canvas and ink.

`pictures` decodes it, `paper` tells ink from paper, `marks` keeps the drawing or says why there is
none, and `canvas` places it. `style` says what needs none of this. Their refusals give the cause
alone, and `omniglot.images` adds the picture's name.
"""
