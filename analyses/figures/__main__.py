"""python -m analyses.figures"""

from functools import partial

import tyro

from analyses.figures.options import Options
from cogmodels import cli
from cogmodels.errors import UserError


def main() -> None:
    options = tyro.cli(Options, prog="python -m analyses.figures")

    # Imported after parsing, so that --help does not wait for it.
    from analyses.figures.making import PAGE, make_all

    left_out, count = make_all(options, partial(print, flush=True)), len(options.chosen)
    print(f"\nMade {count - len(left_out)} of {count} figures. Open {options.out / PAGE}")
    if left_out and (options.only or options.recompute):
        raise UserError(f"Could not make {', '.join(left_out)}; the lines above say why.")


if __name__ == "__main__":
    cli.run(main)
