"""One module for each subcommand: a frozen dataclass of its options, and a `run` function.

Heavy imports go inside `run`, so that --help does not wait for them.
"""
