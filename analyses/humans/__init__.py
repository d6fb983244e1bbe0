"""People's responses set beside models, item by item."""
