import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pandas as pd
import pytest

from analyses.humans.tables import read_table
from analyses.study.__main__ import main
from analyses.study.key import decode, load_key
from analyses.study.server import StudyServer
from cogmodels.errors import UserError


@pytest.fixture
def lab(build, runs, serve):
    return serve(build("oneshot", "--data", runs, "--practice", 0))


def ask(server, path, body=None, **headers):
    with closing(HTTPConnection(*server.server_address)) as connection:
        headers = {"Content-Type": "application/json"} | headers
        connection.request("POST" if body else "GET", path, body, headers)
        return (reply := connection.getresponse()).status, reply.read()


def respond(server, participant, n=0, **changes):
    row = {"study": server.key.study, "participant": participant, "trial": n + 1, "rt": 900}
    row |= {"item": list(server.key.entries)[n], "choice": "option-1", "position": 2}
    return ask(server, "/response", json.dumps(row | changes))


def test_only_the_site_is_served_and_only_on_loopback(build, runs, serve):
    folder = build("oneshot", "--data", runs)
    (folder / "site/link.json").symlink_to(folder / "key.json")
    server = serve(folder)
    assert server.server_address[0] == "127.0.0.1"
    assert ask(server, "/?participant=a") == (200, (folder / "site/index.html").read_bytes())
    for path in ("/key.json", "/../key.json", "/%2e%2e/key.json", "/link.json", "/responses/"):
        assert ask(server, path)[0] == 404
    assert ask(server, "/", Host="elsewhere.invalid")[0] == 400
    with pytest.raises(UserError, match="another --port"):
        StudyServer(folder, server.server_port)


def test_ids_stay_text_and_apart(lab):
    names = ["=1+1", "-1+1", "../x", "<b>", "007", "7", "NA", "a", "A", 'x,"y";z', "CON", "李"]
    for n in range(2):
        assert {respond(lab, name, n)[0] for name in names} == {200}
    assert len(list(lab.folder.parent.rglob("*.csv"))) == len(names)
    assert sorted(read_table(lab.folder / "responses")["participant"]) == sorted(2 * names)
    assert not any("\n=" in file.read_text("utf-8") for file in lab.folder.rglob("*.csv"))


def test_responses_at_once_are_all_kept_and_the_first_stands(lab, serve):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: respond(lab, "a", n), range(6)))
    _, done = respond(serve(lab.folder), "a", rt=1)
    assert json.loads(done) == list(lab.key.entries)
    rows = read_table(lab.folder / "responses")
    assert rows["rt"].tolist() == ["900"] * 6
    assert dict(zip(rows["item"], rows["choice"], strict=True)) == {
        entry.item: entry.options["option-1"] for entry in lab.key.entries.values()
    }


def test_a_file_saved_again_by_a_spreadsheet_goes_on(lab):
    respond(lab, "a")
    (file,) = (lab.folder / "responses").iterdir()
    pd.read_csv(file).assign(note="sneezed").to_csv(file, sep=";", index=False)
    assert len(json.loads(respond(lab, "a", 1)[1])) == 2
    assert read_table(file)["note"].tolist() == ["sneezed", ""]


def test_an_item_named_as_macos_spells_it_is_stored_once(build, items, serve):
    (items / "puzzle0").rename(items / "gro\u0308\u00dfe ")
    lab = serve(build("matrices", "--items", items, "--practice", 0))
    for n in [*range(4), *range(4)]:
        _, done = respond(lab, "a", n)
    assert json.loads(done) == list(lab.key.entries)
    assert len(read_table(lab.folder / "responses")) == 4


def test_a_bad_request_stores_nothing(lab):
    for name in ("", "x" * 101, "a\nb", "\ud800", 7):
        assert respond(lab, name)[0] == 400
    for change in ({"item": "x"}, {"choice": "option-9"}, {"rt": "=1"}, {"study": "another"}):
        assert respond(lab, "a", **change)[0] == 400
    assert respond(lab, "a", shown_at="=1")[0] == 400
    for body in ("[]", "{", "[" * 4000):
        assert ask(lab, "/response", body)[0] == 400
    progress = json.dumps({"study": lab.key.study, "participant": "a"})
    assert ask(lab, "/progress", progress) == (200, b"[]")
    for header in ({"Content-Type": "text/plain"}, {"Content-Length": "5000"}):
        assert ask(lab, "/progress", progress, **header)[0] == 400
    assert not list((lab.folder / "responses").iterdir())


def test_downloads_are_decoded_beside_the_labs_files(lab, build, runs, command, tmp_path):
    (first, one), (second, other), *_ = lab.key.entries.items()
    respond(lab, "lab")
    file = lab.folder / "responses/home.csv"
    file.write_text(f"Participant;Item;Choice\n'=1;{first.upper()};option-2\n'=1;{second};NA\n")
    shutil.copy(file, file.with_name("home (1).csv"))
    rows = decode(read_table(file.parent)).drop_duplicates()
    assert rows[["participant", "item", "choice", "answer"]].to_numpy().tolist() == [
        ["=1", one.item, one.options["option-2"], one.answer],
        ["=1", other.item, "", other.answer],
        ["lab", one.item, one.options["option-1"], one.answer],
    ]
    command(main, "--out", lab.folder, "--decode", file.parent)
    assert pd.read_csv(lab.folder / "decoded.csv")["participant"].tolist() == ["'=1", "'=1", "lab"]

    far = file.rename(tmp_path / "far.csv")
    with pytest.raises(UserError, match="Give --key"):
        decode(read_table(far))
    with pytest.raises(UserError, match=r"far\.csv: .* is not a trial of this study"):
        decode(read_table(far), build("oneshot", "--data", runs, out="other"))


@pytest.mark.parametrize("text", ["", "[]", '{"kind": "study key", "version": 2}', '{"a": 1}'])
def test_a_damaged_or_newer_key_is_named(text, tmp_path):
    (tmp_path / "key.json").write_text(text)
    with pytest.raises(UserError, match=r"key\.json: is"):
        load_key(tmp_path)
