"""Can people, or a classifier that stands in for them, tell a model's drawings from people's?"""
