"""python -m bpl learn | parse | classify | sample"""

import tyro

from bpl.cli.options import Classify, Learn, Parse, Sample
from cogmodels import cli


def main() -> None:
    options = tyro.extras.subcommand_cli_from_dict(
        {"learn": Learn, "parse": Parse, "classify": Classify, "sample": Sample},
        prog="python -m bpl",
        description="Bayesian Program Learning for handwritten characters.",
    )
    from bpl.cli import commands  # after parsing, so that --help does not wait for torch

    commands.run(options)


if __name__ == "__main__":
    cli.run(main)
