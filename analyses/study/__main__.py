"""python -m analyses.study"""

import sys
from contextlib import suppress

import tyro

from analyses.study.options import Options
from cogmodels import cli
from cogmodels.errors import UserError

GUESSABLE = 2**64  # seeds below it


def main() -> None:
    options = tyro.cli(Options, prog="python -m analyses.study")
    options.check()
    if options.task:
        _build(options)
    if options.decode:
        _decode(options)
    if options.serve:
        _serve(options)


# Each of these imports what it needs, so that --help does not wait for it.


def _build(options: Options) -> None:
    from analyses.humans.matching import MARK_ANSWERS
    from analyses.study.build import SITE, build
    from analyses.study.key import KEY_FILE

    built, folder = build(options), options.folder
    key, seconds, intro = built.key, built.page["seconds"], built.page["intro"]
    size = f"The {key.task} study has {built.trials} test trials, from {key.data}."
    print(f"{size} {built.design.note}".strip())
    limit = f"a time limit of {seconds:g} s" if seconds else "no time limit"
    print(f"It has {limit}, and {'opens with your text' if intro else 'no --intro'}.")
    print(f"Host {folder / SITE} and nothing else. Link to it with ?participant=ID at the end.")
    print(
        f"Keep {folder / KEY_FILE} private, and back it up: the site's files of responses need it."
    )
    if unmarked := [entry.item for entry in key.entries.values() if not entry.answer]:
        print(
            f"Note: no answer is marked in {len(unmarked)} of the items, such as {min(unmarked)}, "
            f"and the analysis will need it. {MARK_ANSWERS}",
            file=sys.stderr,
        )
    if key.settings["seed"] < GUESSABLE:
        print("Note: this --seed can be guessed, and with it the answers.", file=sys.stderr)


def _decode(options: Options) -> None:
    from analyses.humans.participants import RETAKEN, is_retaken
    from analyses.humans.tables import read_table
    from analyses.study.key import decode
    from analyses.study.responses import COLUMNS
    from cogmodels.trials import write_trials

    table, path = read_table(*options.decode, expect=COLUMNS), options.folder / "decoded.csv"
    if missing := {"participant", "item", "choice"} - set(table.columns):
        raise UserError(f"{options.decode[0]}: has no column {min(missing)}. Give a study's files.")
    table = decode(table, options.folder)
    table = table[~table.fillna("").duplicated().to_numpy()]
    if (later := is_retaken(table, "participant", "condition", "item")).any():
        print(f"Left out {later.sum():,} rows {RETAKEN}.")
    table = table[~later].fillna("")
    known = [name for name in COLUMNS if name in table]
    write_trials(path, table[[*known, *table.columns.difference(known)]])
    print(f"Wrote {path}. Participants: {table['participant'].nunique():,}; rows: {len(table):,}.")


def _serve(options: Options) -> None:
    from analyses.study.responses import RESPONSES
    from analyses.study.server import StudyServer

    with StudyServer(options.folder, options.port) as server, suppress(KeyboardInterrupt):
        print(f"Responses go to {options.folder / RESPONSES}. Ctrl-C stops the server.")
        print(f"Open {server.url} on this computer.", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    cli.run(main)
