"""PGM-style problems. They follow the published description of PGM, but are not PGM."""
