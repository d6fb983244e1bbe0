"""Do the CoPINet paper's baselines, ablations and training-set sizes come out as published?"""
