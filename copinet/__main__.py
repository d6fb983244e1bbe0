"""python -m copinet"""

from collections.abc import Callable
from typing import Any

import tyro

from cogmodels import cli
from copinet.commands import evaluate, generate, pack, solve, train

# Each subcommand is named after the class of its options.
COMMANDS: dict[type, Callable[[Any], None]] = {
    generate.Generate: generate.run,
    pack.Pack: pack.run,
    train.Train: train.run,
    evaluate.Evaluate: evaluate.run,
    solve.Solve: solve.run,
}


def main() -> None:
    options = tyro.extras.subcommand_cli_from_dict(
        {command.__name__.lower(): command for command in COMMANDS},
        prog="python -m copinet",
        description="Matrix reasoning problems, and the networks that solve them.",
    )
    COMMANDS[type(options)](options)


if __name__ == "__main__":
    cli.run(main)
