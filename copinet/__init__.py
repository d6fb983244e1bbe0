"""Matrix reasoning: Raven-style problems, and the networks that solve them."""
