// Finds the participant, deals their trials, and keeps their responses.
"use strict";

const ID_NAMES = ["participant", "prolific_pid", "workerid"];

function findParticipant() {
  const given = new Map(
    [...new URLSearchParams(location.search)].map(([k, v]) => [k.toLowerCase(), v]),
  );
  const ids = ID_NAMES.map((name) => (given.get(name) ?? "").trim());
  return ids.find((id) => /^[^\x00-\x1f\x7f]{1,100}$/.test(id));
}

function askForParticipant() {
  const field = make("input", {
    name: "participant",
    required: true,
    maxLength: 100,
    autocomplete: "off",
  });
  const form = make(
    "form",
    {},
    make("label", {}, "Your participant ID: ", field),
    button("Continue"),
  );
  document.body.className = "jspsych-display-element";
  document.body.append(make("div", { className: "jspsych-content" }, form));
  field.focus();
}

function unlessForbidden(action) {
  try {
    return action();
  } catch {} // without storage the study still runs, but cannot resume
}

// When each unanswered trial was first shown, which outlasts a reload or a closed tab.
function trialClock(participant, resumed) {
  const name = `cogmodels-clock ${STUDY.id} ${participant}`;
  const read = () => unlessForbidden(() => JSON.parse(localStorage.getItem(name)));
  const write = (item, time) =>
    unlessForbidden(() => localStorage.setItem(name, JSON.stringify({ ...read(), [item]: time })));
  let elsewhere = resumed && !read(); // another browser may have shown the next trial
  return {
    start(item) {
      const earlier = read()?.[item];
      const showing = { first: earlier ?? Date.now(), again: Boolean(earlier) || elsewhere };
      elsewhere = false;
      write(item, showing.first);
      return showing;
    },
    forget: (item) => write(item, undefined),
  };
}

// With --serve, the server has every response before the next trial begins.
async function labStore(participant) {
  const send = (path, row, complaint) =>
    insist(async () => {
      const body = JSON.stringify({ ...row, participant, study: STUDY.id });
      const headers = { "Content-Type": "application/json" };
      const reply = await fetch(path, { method: "POST", headers, body, keepalive: true });
      if (!reply.ok) throw new Error(await reply.text());
      return reply.json();
    }, complaint);
  return {
    done: await send("progress", {}, "The study cannot start."),
    add: (row) => send("response", row, "Your answer is not saved yet."),
    farewell: () => text(["Thank you! Your answers are saved, and you may close this tab."]),
  };
}

// On any other host the browser keeps them, and saves a CSV at the end.
function browserStore(participant) {
  const name = `cogmodels ${STUDY.id} ${participant}`;
  let rows = [];
  const reread = () =>
    unlessForbidden(() => {
      const kept = JSON.parse(localStorage.getItem(name)) ?? []; // another tab may be further on
      if (kept.length > rows.length) rows = kept;
    });
  const download = (mark) => {
    const safe = participant.replace(/^[=+\-@]/, "'$&"); // or a spreadsheet would run it
    const table = new jsPsychModule.DataCollection(
      rows.map((row) => ({ participant: safe, ...row })),
    );
    const plain = participant.replace(/[^A-Za-z0-9]/g, "_");
    table.localSave("csv", `${STUDY.task}-${plain}-${mark}.csv`);
  };
  reread();
  return {
    done: rows.map((row) => row.item),
    add(row) {
      reread();
      if (!rows.some((one) => one.item === row.item)) rows.push(row);
      unlessForbidden(() => localStorage.setItem(name, JSON.stringify(rows)));
    },
    farewell(mark) {
      download(mark);
      const words =
        "Thank you! Your answers are in a downloaded file. Please send it to the researcher.";
      const again = Object.assign(button("Download again"), { onclick: () => download(mark) });
      return text([words], again);
    },
  };
}

async function run(participant) {
  const jsPsych = initJsPsych({
    show_progress_bar: true,
    message_progress_bar: "",
    default_iti: 250,
  });
  const { randomID, setSeed, shuffle } = jsPsych.randomization;
  const store = await (LAB ? labStore : browserStore)(participant);
  const clock = trialClock(participant, store.done.length > 0);

  setSeed(`${STUDY.id} ${participant}`); // the same again after a closed tab
  const deal = (phase, trials) =>
    trials
      .map((shown, n) => ({
        type: Choice,
        shown,
        order: shuffle([...Array(shown.count).keys()]),
        start: () => clock.start(shown.item),
        async save(response) {
          await store.add({
            task: STUDY.task,
            phase,
            condition: "",
            trial: n + 1,
            item: shown.item,
            ...response,
          });
          clock.forget(shown.item);
        },
      }))
      .filter(({ shown }) => !store.done.includes(shown.item));
  const practice = deal("practice", STUDY.practice);
  const tests = deal(
    "test",
    shuffle(STUDY.pools).map((pool) => shuffle(pool)[0]),
  );
  // Without it, IDs that differ only in what a file's name cannot hold would share one name.
  const mark = randomID(8);

  const say = (...paragraphs) => ({ type: Message, paragraphs });
  const welcome = `${store.done.length ? "Welcome back" : "Welcome"}, participant ${participant}.`;
  const count = `The study has ${tests.length} ${tests.length > 1 ? "trials" : "trial"} to go, without feedback.`;
  const timeline = [
    ...(STUDY.intro && !store.done.length ? [say(STUDY.intro)] : []),
    say(welcome, ...STUDY.instructions, practice.length ? "First comes some practice." : count),
    ...practice,
    ...(practice.length ? [say("That was the practice.", count)] : []),
    ...tests,
  ];
  await jsPsych.run(tests.length ? timeline : [say(welcome, "You have finished this study.")]);
  jsPsych.getDisplayElement().replaceChildren(store.farewell(mark));
}

const participant = findParticipant();
participant ? run(participant) : askForParticipant();
