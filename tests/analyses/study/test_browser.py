"""Headless Chromium takes each study as a participant would."""

import io
import os
import re
import shutil
from urllib.parse import quote

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from analyses.humans.tables import read_table
from analyses.oneshot.__main__ import main as oneshot
from analyses.raven_humans.__main__ import main as raven_humans
from analyses.study import jspsych
from analyses.study.__main__ import main as study
from analyses.turing.__main__ import main as turing

PLACES = jspsych.places()  # read now, because tests point the cache elsewhere
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --no-proxy-server --window-size=1366,768"
)
BOXES = """return [...document.querySelectorAll(".prompt, .option")].map((one) => {
  const { left, top, right, bottom } = one.getBoundingClientRect();
  return [left + 3, top + 3, right - 3, bottom - 3];
})"""


@pytest.fixture
def archive(lacking):
    found = [path for path in PLACES if path.exists()]
    return found[0] if found else lacking("needs jsPsych, which `make jspsych` downloads")


@pytest.fixture(scope="module")
def chromium(lacking):
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if not (program and (driver := shutil.which("chromedriver"))):
        lacking("needs chromium and chromedriver on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in FLAGS.split() + ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


class Participant:
    def __init__(self, browser, downloads):
        self.browser, self.downloads = browser, downloads

    def open(self, url, name=None):
        """In a new tab, after closing the last."""
        old = self.browser.current_window_handle
        self.browser.switch_to.new_window("tab")
        new = self.browser.current_window_handle
        self.browser.switch_to.window(old)
        self.browser.close()
        self.browser.switch_to.window(new)
        allow = {"behavior": "allow", "downloadPath": str(self.downloads)}
        self.browser.execute_cdp_cmd("Browser.setDownloadBehavior", allow)
        self.browser.get(url + (f"?participant={quote(name, safe='')}" if name else ""))

    def until(self, condition):
        return WebDriverWait(self.browser, 30, 0.05).until(lambda _: condition())

    def find(self, selector):
        return self.until(lambda: self.browser.find_elements(By.CSS_SELECTOR, selector))

    def read(self, words):
        self.until(lambda: words in self.browser.execute_script("return document.body.innerText"))
        assert not self.browser.find_elements(By.TAG_NAME, "b")

    def proceed(self, words):
        self.read(words)
        self.find(".jspsych-btn")[0].click()

    def choose(self, pick):
        """Click on the option that `pick` rates highest, from the pixels on the screen."""
        options = self.find(".option:enabled")
        screen = Image.open(io.BytesIO(self.browser.get_screenshot_as_png())).convert("RGB")
        boxes = self.browser.execute_script(BOXES)
        assert np.max(boxes, 0)[3] < screen.height  # no scrolling
        seen = [np.asarray(screen.crop(box), int) for box in boxes]
        options[np.argmax([pick(seen[0], one) for one in seen[-len(options) :]])].click()

    def take(self, pick, trials):
        """The instructions, one practice trial, and this many test trials."""
        self.proceed("First comes some practice")
        self.choose(pick)
        self.proceed("The answer has the green frame")
        self.proceed("That was the practice")
        for _ in range(trials):
            self.choose(pick)

    def finish(self):
        self.read("Thank you")

    def download(self):
        self.finish()
        return self.until(lambda: next(self.downloads.glob("*.csv"), None))


@pytest.fixture
def person(chromium, tmp_path):
    chromium.get_log("browser")
    return Participant(chromium, tmp_path / "downloads")


@pytest.fixture
def host(server):
    """Copies a site to a plain file server."""

    def upload(folder):
        shutil.copytree(folder / "site", server.folder / "my study")
        return f"{server.url}/my%20study/"

    return upload


def same_length(prompt, option):
    return -abs((prompt.max(-1) < 100).any(0).sum() - (option.max(-1) < 100).any(0).sum())


def reddest(prompt, option):
    return (option[..., 0] - option[..., 1]).max()


def tallest(prompt, option):
    return (option.max(-1) < 100).any(1).sum()


def assert_all_right(results, participant, trials):
    rows = read_table(results / "trials.csv")
    own = rows[rows["participant"] != ""]
    assert own["participant"].tolist() == [participant] * trials
    assert (own["correct"].astype(float) == 1).all()


def test_oneshot_on_a_plain_host(build, runs, host, person, command, tmp_path):
    folder = build("oneshot", "--data", runs, "--practice", 1)
    person.open(host(folder), "=1+1")
    person.take(same_length, 1)
    person.find(".option:enabled")
    person.open(person.browser.current_url)
    person.proceed("Welcome back, participant =1+1.")
    person.choose(same_length)
    saved = person.download()
    assert re.fullmatch(r"oneshot-_1_1-[0-9a-z]{8}\.csv", saved.name)
    assert set(pd.read_csv(saved)["participant"]) == {"'=1+1"}
    assert "run0" not in saved.read_text()
    assert not person.browser.get_log("browser")

    command(study, "--out", folder, "--decode", saved)
    rows = read_table(folder / "decoded.csv")
    assert rows["phase"].tolist() == ["practice", "test", "test"]
    assert sorted(item[:5] for item in rows["item"][1:]) == ["run01", "run02"]
    assert rows["choice"][1:].tolist() == rows["answer"][1:].tolist()
    assert (rows["rt"][:2].astype(int) > 0).all()
    assert rows["interrupted"].tolist() == ["0", "0", "1"]
    assert rows["rt"].iloc[2] == ""
    assert pd.to_datetime(rows["shown_at"]).is_monotonic_increasing
    line = "--model", "hausdorff", "--data", runs, "--workers", 1, "--out", tmp_path / "out"
    command(oneshot, *line, "--humans", saved, "--key", folder / "key.json")
    assert_all_right(tmp_path / "out", "=1+1", 2)


def test_matrices_in_the_lab(build, items, serve, person, command, tmp_path):
    folder = build("matrices", "--items", items, "--count", 3, "--practice", 1)
    person.open((server := serve(folder)).url)
    person.find("input")[0].send_keys("../x\n")
    person.proceed("Welcome, participant ../x.")
    person.choose(reddest)
    person.proceed("Right.")
    person.proceed("3 trials to go")

    person.find(".option:enabled")
    server.shutdown()
    server.server_close()
    person.choose(reddest)
    assert "not saved yet" in person.find(".alert")[0].text
    serve(folder, server.server_port)
    person.find(".option:enabled")

    person.open(server.url, "../x")
    person.proceed("2 trials to go")
    for _ in range(2):
        person.choose(reddest)
    person.finish()
    (saved,) = (folder / "responses").iterdir()
    rows = read_table(saved)
    assert set(rows["participant"]) == {"../x"}
    assert rows["trial"].tolist() == ["1", "1", "2", "3"]
    assert sorted(rows["item"] + rows["choice"]) == [f"puzzle{n}{n}" for n in range(4)]
    line = "--items", items, "--models", "copinet-fair", "--out", tmp_path / "out"
    command(raven_humans, "--humans", saved.parent, *line)
    assert_all_right(tmp_path / "out", "../x", 3)


@pytest.mark.parametrize(
    ("task", "conditions", "place"),
    [
        ("exemplars", ["intact", "token"], "host"),
        ("dynamic", ["intact", "order"], "lab"),
        ("alphabet", ["intact", "original"], "file"),
        ("unconstrained", ["plain", "type"], "lab"),
    ],
)
def test_turing(task, conditions, place, request, build, host, serve, person, command, tmp_path):
    data = request.getfixturevalue("pens" if task == "dynamic" else "stimuli")
    line = ["--data", data, "--count", 2, "--practice", 1, "--seed", 1, "--conditions", *conditions]
    folder = build(task, *line, *["--movie-seconds", 0.2] * (task == "dynamic"))
    if place == "lab":
        person.open(serve(folder).url, "<b>")
    else:
        person.open(
            host(folder) if place == "host" else (folder / "site/index.html").as_uri(), "<b>"
        )
    person.take(tallest, 2)
    person.finish()
    assert not person.browser.get_log("browser")
    saved = [folder / "responses"] if place == "lab" else [person.download(), "--key", folder]
    command(turing, "--humans", *saved, "--out", tmp_path / "out")
    judges = pd.read_csv(tmp_path / "out/judges.csv")
    assert judges[["participant", "task", "condition", "n", "right"]].to_numpy().tolist() == [
        ["<b>", task, condition, 1, 1] for condition in conditions
    ]


def test_a_reload_gains_no_time_and_another_browser_no_false_one(build, items, serve, person):
    folder = build("matrices", "--items", items, "--count", 2, "--practice", 0, "--seconds", 600)
    person.open(url := serve(folder).url, "a")
    person.proceed("2 trials to go")
    person.find(".option:enabled")
    person.browser.refresh()
    person.browser.execute_script("const now = Date.now; Date.now = () => now() + 600_000")
    person.proceed("2 trials to go")
    person.until(lambda: list((folder / "responses").glob("[!.]*.csv")))
    person.find(".option:enabled")
    person.browser.execute_script("localStorage.clear()")
    person.open(url, "a")
    person.proceed("1 trial to go")
    person.choose(reddest)
    person.finish()
    rows = read_table(folder / "responses")
    assert (rows["choice"] == "").tolist() == [True, False]
    assert rows[["rt", "interrupted"]].to_numpy().tolist() == [["", "1"]] * 2


def test_order_follows_the_participant_and_a_timeout_is_an_empty_choice(
    build, items, serve, person, tmp_path
):
    (intro := tmp_path / "intro.txt").write_text("<b>Caf\u00e9</b></script>", "utf-8")
    line = "--items", items, "--practice", 0, "--seconds", 0.1, "--intro", intro, "--seed", 0
    url, orders = serve(folder := build("matrices", *line)).url, []
    for query in ("participant=007", "PROLIFIC_PID=007", "participant=8", "participant=9"):
        person.open(f"{url}?{query}")
        person.proceed("<b>Caf\u00e9</b></script>")
        person.proceed("You have 0.1 seconds")
        person.finish()
        (saved,) = (folder / "responses").iterdir()
        rows = read_table(saved)
        assert set(rows["participant"]) == {query.partition("=")[2]}
        assert rows["choice"].tolist() == rows["rt"].tolist() == [""] * 4
        orders.append(tuple(rows["item"]))
        saved.unlink()
    assert orders[0] == orders[1]
    assert len(set(orders)) > 1
