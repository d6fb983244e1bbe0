"""Top-down inference: gradient fitting, discrete search, MCMC and the posterior."""
