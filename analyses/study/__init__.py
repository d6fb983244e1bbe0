"""Browser studies that give people the models' trials, and the keys that decode their responses."""
