"""Compare drawings by marks along their lines, in place of pixels.

`points` reads an image's marks; `variation` asks the model how its tokens move them; `alignment`
finds the token that best draws another image's; `evidence` and `likelihood` score what is left.
"""
