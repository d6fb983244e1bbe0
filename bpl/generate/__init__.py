"""Drawing with the model: samples of the prior, new exemplars and new concepts."""
