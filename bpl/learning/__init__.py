"""Learning to learn: from people's pen traces to a library."""
