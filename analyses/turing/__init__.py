"""Can a classifier tell a model's drawings from people's? A stand-in for visual Turing tests."""
