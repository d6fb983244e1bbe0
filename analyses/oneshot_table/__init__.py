"""Every one-shot model on the same trials: BPL, its lesions, the networks and pixels."""
