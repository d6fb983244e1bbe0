"""python -m bpl"""

from typing import get_args

import tyro

from bpl.cli.options import Command
from cogmodels import cli


def main() -> None:
    options = tyro.extras.subcommand_cli_from_dict(
        cli.by_name(get_args(Command)),
        prog="python -m bpl",
        description="Bayesian Program Learning for handwritten characters.",
    )
    from bpl.cli import commands  # after parsing, so that --help does not wait for torch

    commands.run(options)


if __name__ == "__main__":
    cli.run(main)
