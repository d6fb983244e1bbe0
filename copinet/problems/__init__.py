"""Problems: their rules, a generator, a solver, readers of the published sets and a store."""
