"""PGM-style problems. They follow the description by Barrett et al. (2018), but are not PGM."""
