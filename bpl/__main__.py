"""python -m bpl learn | parse | classify | sample | exemplars | concepts | export"""

from typing import get_args

import tyro

from bpl.cli.options import Command
from cogmodels import cli


def main() -> None:
    options = tyro.extras.subcommand_cli_from_dict(
        {command.__name__.lower(): command for command in get_args(Command)},
        prog="python -m bpl",
        description="Bayesian Program Learning for handwritten characters.",
    )
    from bpl.cli import commands  # after parsing, so that --help does not wait for torch

    commands.run(options)


if __name__ == "__main__":
    cli.run(main)
