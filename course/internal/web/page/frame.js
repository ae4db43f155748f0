// These parts are round every screen: the header, a failure, and what was done last.
import { act, go, load } from "./actions.js";
import { button, element, key, percent, text } from "./dom.js";
import { adopt, call } from "./server.js";
import { focusOn, quiz, state, update } from "./state.js";
import { undo } from "./undo.js";

function steps() {
  const { status, screen } = state;
  const link = (name, label) =>
    element("a", { key: name, href: `#${name}`, "aria-current": name === screen ? "page" : null }, label);
  return element(
    "nav",
    { "aria-label": "Steps" },
    link("start", "Quizzes"),
    status && link("questions", "Questions"),
    status?.confirmed && [
      link("grade", "Grade"),
      !status.sample && link("progress", "Progress"),
      link("review", "Review"),
      !status.sample && link("students", "Students"),
      link("export", "Export"),
    ],
  );
}

function machinePart({ machine: { task, share, error, strong, strongShare }, sample }) {
  if (sample || error) {
    return error && "The machine has stopped";
  }
  if (task && share < 1) {
    const meter = element("progress", { key: share > 0, "aria-label": task, ...(share > 0 && { value: share }) });
    return [`${task}${share > 0 ? `, ${percent(share)}` : "…"}`, meter];
  }
  if (strong) {
    return `${strong}, ${percent(strongShare)}. You can grade meanwhile.`;
  }
  return task ? "Learning from your grades…" : "The machine is up to date";
}

const notice = (words, ...controls) => element("p.notice", {}, element("span", {}, words), controls);

// notices are what the machine has said of its models, and work that the teacher has left unsaved.
function notices({ machine }) {
  const own = quiz();
  const dismiss = (note) =>
    button("button.link", () => update(own, { dismissed: [...own.dismissed, note] }), "Dismiss");
  const retry = () => act("That did not work.", async () => adopt(await call("retry")));
  const discard = () => {
    update(own, { setup: null });
    focusOn();
  };
  return [
    Boolean(machine.error) && notice(`The machine cannot help. ${machine.error}`, button("button", retry, "Try again")),
    (machine.notes ?? []).filter((note) => !own.dismissed.includes(note)).map((note) => notice(note, dismiss(note))),
    own.setup !== null &&
      !["questions", "start", "match"].includes(state.screen) &&
      notice(
        "Your changes on Questions do not count until you save them.",
        element("a", { href: "#questions" }, "See them"),
        button("button.link", discard, "Discard them"),
      ),
  ];
}

export function header() {
  const { status } = state;
  return element(
    "header",
    {},
    element("a.brand", { href: "#start" }, "runexp"),
    steps(),
    status &&
      element("div.about", {}, text("span.file", status.name), element("span", { id: "machine" }, machinePart(status))),
    element("div", { id: "notes", role: "status" }, status && notices(status)),
  );
}

// controls has, for each that a failure may name, its screen, its element and the words of a button that leads there.
const controls = {
  file: ["start", "picker", "Choose another file"],
  columns: ["questions", "reading-answer", "Choose the columns"],
  encoding: ["questions", "reading-encoding", "Choose the encoding"],
  worksheet: ["questions", "reading-worksheet", "Choose the worksheet"],
  questions: ["questions", "scheme", "Go to the questions"],
  item: ["export", "item", "Change the name"],
  attempt: ["export", "attempt", "Choose the attempt"],
  username: ["export", "username", "Choose the column"],
  points: ["export", "points-0", "Give the points"],
  unreviewed: ["export", "unreviewed", "Go to that box"],
};

// mendButton leads to the control that a failure names, and leaves the failure in view.
function mendButton({ control }) {
  const [screen, id, label] = controls[control] ?? [];
  const mend = async () => {
    const { alert } = state;
    if (!document.getElementById(id)) {
      await go(screen);
    }
    document.getElementById(id)?.closest("details")?.setAttribute("open", "");
    state.alert = alert;
    focusOn(id);
  };
  return screen && (state.status || screen === "start") && button("button", mend, label);
}

export function alertBar() {
  const { alert } = state;
  return element(
    "div",
    { id: "alert", role: "alert" },
    alert &&
      element(
        "div",
        {},
        element("p", {}, element("strong", {}, alert.heading), " ", alert.message),
        mendButton(alert),
        alert.ofLoad && !alert.control && button("button", () => load(), "Try again"),
        !alert.unreachable && button("button.link", () => update(state, { alert: null }), "Dismiss"),
      ),
  );
}

export function footer() {
  const { said, status, screen } = state;
  const last = screen !== "start" && screen !== "match" ? status?.undo : null;
  const isSaid = last?.entry === said?.entry;
  return element(
    "footer",
    { class: said || last ? "shown" : "" },
    element("p.saved", { role: "status" }, said?.words, said?.more),
    last &&
      element(
        "button",
        { type: "button", id: "undo", onclick: undo, title: `Undo ${last.words}` },
        key("u"),
        element("span", {}, isSaid ? "Undo" : `Undo ${last.words}`),
      ),
  );
}
