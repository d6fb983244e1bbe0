// The two jsPsych plugins. Text only ever reaches the page as text nodes.
"use strict";

const { ParameterType } = jsPsychModule;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const clicked = (button) => new Promise((resolve) => (button.onclick = resolve));

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const button = (label) => make("button", { className: "jspsych-btn" }, label);
const text = (paragraphs, ...more) =>
  make("div", { className: "text" }, ...paragraphs.map((one) => make("p", {}, one)), ...more);

// Repeats an action until it works, saying meanwhile what is wrong.
async function insist(action, complaint) {
  const alert = make("p", { className: "alert", role: "alert" });
  for (;;) {
    try {
      const result = await action();
      alert.remove();
      return result;
    } catch (error) {
      alert.textContent = `${complaint} Trying again. Please keep this tab open. (${error.message})`;
      document.body.append(alert);
      await pause(1000);
    }
  }
}

const picture = (src) =>
  insist(async () => {
    const image = make("img", { src, alt: "", draggable: false });
    await image.decode();
    return image;
  }, "A picture did not load.");

// One of the options that lie side by side in a trial's strip.
async function slice({ strip, count }, option) {
  const image = await picture(strip);
  image.style.aspectRatio = image.naturalWidth / count / image.naturalHeight;
  image.style.objectPosition = `${(100 * option) / Math.max(count - 1, 1)}%`;
  return image;
}

// A frame is [across, down, pen is down], on a canvas from 100 to 999.
async function play(canvas, frames) {
  const pen = canvas.getContext("2d");
  const started = performance.now();
  Object.assign(pen, { lineWidth: 30, lineCap: "round", lineJoin: "round", fillStyle: "#d55e00" });
  for (let shown = 0; shown < frames.length;) {
    await new Promise(requestAnimationFrame);
    shown = Math.ceil(
      (frames.length * (performance.now() - started)) / (1000 * STUDY.movieSeconds),
    );
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.beginPath();
    for (const [x, y, down] of frames.slice(0, shown)) {
      pen[down ? "lineTo" : "moveTo"](x - 100 + down / 10, y - 100); // a dot needs some length
    }
    pen.stroke();
    const [x, y, down] = frames[shown] ?? [];
    pen.beginPath();
    if (down) pen.arc(x - 100, y - 100, 24, 0, 2 * Math.PI);
    pen.fill();
  }
}

class Message {
  static info = {
    name: "message",
    version: "1",
    parameters: { paragraphs: { type: ParameterType.STRING, array: true } },
    data: {},
  };

  async trial(display, { paragraphs }) {
    const next = button("Continue");
    display.append(text(paragraphs, next));
    await clicked(next);
    return {};
  }
}

class Choice {
  static info = {
    name: "choice",
    version: "1",
    parameters: {
      shown: { type: ParameterType.OBJECT },
      order: { type: ParameterType.INT, array: true },
      start: { type: ParameterType.FUNCTION },
      save: { type: ParameterType.FUNCTION },
    },
    data: { choice: { type: ParameterType.STRING }, rt: { type: ParameterType.INT } },
  };

  async trial(display, { shown, order, start, save }) {
    const canvas = () => make("canvas", { width: 900, height: 900 });
    const faces = await Promise.all(order.map((n) => (shown.movies ? canvas() : slice(shown, n))));
    const options = faces.map((face, place) =>
      make(
        "button",
        { className: "option", disabled: true, ariaLabel: `Option ${place + 1}` },
        face,
      ),
    );
    const below = make("div", { className: "below" });
    const screen = make("div", { className: STUDY.task }, make("p", {}, STUDY.question));
    if (shown.prompt)
      screen.append(make("div", { className: "prompt" }, await picture(shown.prompt)));
    screen.append(make("div", { className: "options" }, ...options), below);
    display.append(screen);
    if (shown.movies) {
      const replay = Object.assign(button("Play again"), { disabled: true });
      replay.onclick = async () => {
        replay.disabled = true;
        for (const [place, n] of order.entries()) await play(faces[place], shown.movies[n]);
        replay.disabled = false;
      };
      below.append(replay);
      await replay.onclick();
    }

    await new Promise(requestAnimationFrame); // the clock starts with the frame that allows a choice
    const started = performance.now();
    const { first, again } = start();
    const ends = options.map((option, place) => clicked(option).then(() => place));
    if (STUDY.seconds) ends.push(pause(first + 1000 * STUDY.seconds - Date.now()).then(() => -1));
    options.forEach((option) => (option.disabled = false));
    const place = await Promise.race(ends);
    // Nothing tells how much of the time since an earlier showing went on the trial.
    const rt = again ? "" : Math.round(performance.now() - started);
    options.forEach((option) => (option.disabled = true));
    const late = place < 0;
    const response = late
      ? { choice: "", rt: "", position: "" }
      : { choice: `option-${order[place]}`, rt, position: place + 1 };
    await save({ ...response, shown_at: new Date(first).toISOString(), interrupted: +again });

    if ("answer" in shown) {
      const next = button("Continue");
      const verdict = late ? "Time is up." : order[place] === shown.answer ? "Right." : "Wrong.";
      options[order.indexOf(shown.answer)].classList.add("right");
      below.replaceChildren(`${verdict} The answer has the green frame.`, next);
      await clicked(next);
    }
    return response;
  }
}
