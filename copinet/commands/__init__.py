"""One module for each subcommand: a frozen dataclass of its options, and a `run` function.

`session` holds what the two training commands share. Heavy imports go inside `run`,
so that --help does not wait for them.
"""
