"""Sizes past which input is refused before it is read. Each is far above all of Omniglot."""

MAX_FILE_BYTES = 16 * 2**20  # one pen file or label file; Omniglot's are under 20 kB
MAX_IMAGE_BYTES = 512 * 2**20
MAX_PIXELS = 150_000_000  # an A4 page at 1,200 dpi has 139 million
MAX_FILES = 300_000  # in one folder or zip
MAX_IMAGES = 100_000  # loaded at once, 1.1 GB; Omniglot has 32,460
MAX_PAIRS = 10_000_000  # classes times test images in one run; an official run has 400
