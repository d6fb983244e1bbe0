"""python -m copinet"""

import sys
from collections.abc import Callable
from typing import Any

import tyro

from cogmodels import cli
from copinet.commands import evaluate, generate, pack, solve, train, train_oneshot

COMMANDS: dict[type, Callable[[Any], None]] = {
    generate.Generate: generate.run,
    pack.Pack: pack.run,
    train.Train: train.run,
    train_oneshot.TrainOneshot: train_oneshot.run,
    evaluate.Evaluate: evaluate.run,
    solve.Solve: solve.run,
}


def main() -> None:
    options = tyro.extras.subcommand_cli_from_dict(
        cli.by_name(COMMANDS),
        prog="python -m copinet",
        description="Matrix reasoning problems, and networks for them and for one-shot learning.",
    )
    if isinstance(options, train.Train):
        options = train.with_own_defaults(options, sys.argv[2:])
    COMMANDS[type(options)](options)


if __name__ == "__main__":
    cli.run(main)
