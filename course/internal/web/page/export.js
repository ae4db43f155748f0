// This screen writes the graded sheet, a platform's gradebook file, and the hand grades.
import { change, whenIdle } from "./actions.js";
import { gradeLink } from "./answers.js";
import { auditReport } from "./audit.js";
import { button, checkbox, count, element, field, form, input, select, shorten, text } from "./dom.js";
import { numberOf } from "./numbers.js";
import { call, Failure } from "./server.js";
import { quiz, state, update } from "./state.js";

const platforms = [
  ["moodle", "Moodle"],
  ["canvas", "Canvas"],
  ["blackboard", "Blackboard"],
  ["d2l", "D2L Brightspace"],
];

const attempts = [
  ["best", "The best"],
  ["first", "The first"],
  ["last", "The last"],
];

// saveChoices sends what has been typed or chosen here, which runexp keeps with the quiz.
async function saveChoices() {
  const own = quiz();
  const choices = own.gradebook;
  if (!choices) {
    return;
  }
  const points = Object.entries(choices.points ?? {}).map(([label, typed]) => [label, numberOf(typed)]);
  const [unread] = points.find(([, number]) => Number.isNaN(number)) ?? [];
  if (unread !== undefined) {
    throw new Failure(`The points for ${unread} must be a number.`, "points");
  }
  await change("gradebook", { ...choices, points: Object.fromEntries(points.map(([label, n]) => [label, `${n}`])) });
  if (own.gradebook === choices) {
    own.gradebook = null;
    if (state.data?.gradebook) {
      state.data.gradebook = choices; // until the next load
    }
  }
}

// isTicked holds only for the count beside which the tick was made.
const isTicked = () => quiz().unreviewed === state.status.total.remaining;

const addressOf = (name) => `download/${encodeURIComponent(name)}`;

function download(kind) {
  return whenIdle("Nothing was exported.", async () => {
    state.exported = null;
    await saveChoices();
    const file = await call("export", { kind, unreviewed: isTicked() });
    state.exported = { ...file, kind, quiz: state.status.quiz, entry: state.status.undo?.entry };
    Object.assign(document.createElement("a"), { href: addressOf(file.name), download: file.name }).click();
  });
}

// exportedPart names the last download of some kinds, until the quiz changes.
function exportedPart(...kinds) {
  const { exported, status } = state;
  const isCurrent =
    kinds.includes(exported?.kind) && exported.quiz === status.quiz && exported.entry === status.undo?.entry;
  const link = () =>
    element("a", { href: addressOf(exported.name), download: exported.name }, text("bdi", exported.name));
  return element(
    "div",
    { role: "status" },
    isCurrent && [
      element("p.saved", {}, "Exported ", link(), "."),
      exported.notes?.map((note) => text("p.muted", note)),
    ],
  );
}

const stillNeed = (n, whom) => `${count(n, "answer")} still ${n === 1 ? "needs" : "need"} ${whom}`;

function gradebookPanel({ gradebook, header }) {
  const own = quiz();
  const { classes, total } = state.status;
  const choices = own.gradebook ?? gradebook;
  const edit = (changes) => update(own, { gradebook: { ...choices, ...changes } });
  const save = () => whenIdle("Not saved.", saveChoices);
  const chosen = (name, options) => {
    const choose = (value) => {
      edit({ [name]: value });
      save();
    };
    return select(options, choices[name], choose, { id: name });
  };
  const pointsField = (label, i) => {
    const type = (typed) => edit({ points: { ...choices.points, [label]: typed } });
    const properties = { id: `points-${i}`, size: 6, required: true, onchange: save };
    return field(`Points for ${label}`, input("input", choices.points[label] ?? "", type, properties));
  };
  const item = input("input", choices.item, (typed) => edit({ item: typed }), {
    id: "item",
    required: true,
    onchange: save,
  });
  const columns = [...new Set(header.filter(Boolean))].map((column) => [column, shorten(column, 30)]);
  const tick = (checked) => update(own, { unreviewed: checked ? total.remaining : null });
  return element(
    "section.panel",
    {},
    element("h2", {}, "Totals for your gradebook"),
    form(
      "form",
      () => download("gradebook"),
      element(
        "div.row",
        {},
        field("Platform", chosen("format", platforms)),
        field("Name in the gradebook", item),
        field("Attempt that counts", chosen("attempt", attempts)),
        field("Column of usernames", chosen("username", [["", "Found by runexp"], ...columns])),
      ),
      classes && element("div.row", {}, classes.map(pointsField)),
      total.remaining > 0 &&
        checkbox(`Export although ${stillNeed(total.remaining, "me")}`, isTicked(), tick, { id: "unreviewed" }),
      element("p", {}, element("button.primary", { id: "gradebook" }, "Download the gradebook file")),
    ),
    exportedPart("gradebook"),
  );
}

function panel(heading, about, offers) {
  const offer = ([kind, label]) => button(`button.${kind}`, () => download(kind), label);
  return element(
    "section.panel",
    {},
    element("h2", {}, heading),
    element("p", {}, about),
    element("div.row", {}, Object.entries(offers).map(offer)),
    exportedPart(...Object.keys(offers)),
  );
}

function warnings({ omissions }) {
  const { remaining } = state.status.total;
  const drafts = Object.keys(quiz().drafts);
  const which = element("a", { href: "#progress" }, "See which");
  const unsaved = `You have typed or chosen something for ${count(drafts.length, "answer")}, and not saved it. `;
  return element(
    "div.warnings",
    {},
    remaining > 0 && !state.status.sample && element("p.notice", {}, `${stillNeed(remaining, "you")}. `, which),
    drafts.length > 0 && element("p.notice", {}, unsaved, gradeLink(drafts[0], "See the first")),
    omissions?.map((omission) => element("p.notice", {}, omission)),
  );
}

function view(data) {
  const { status } = state;
  return [
    element("h1", {}, "Export"),
    warnings(data),
    !status.sample && [
      (status.audit !== null || status.total.machine > 0) &&
        element("section.panel", {}, element("h2", {}, "Audit"), auditReport(status)),
      gradebookPanel(data),
      panel("The graded sheet", "Your file, with each student’s total, each answer’s grade and your feedback.", {
        xlsx: "Download for Excel",
        csv: "Download as CSV",
      }),
    ],
    panel(
      "Your own grades",
      "Only the answers that you graded, with the seconds that each took. An experiment can name this file as its data.",
      { hand: "Download your grades" },
    ),
    element(
      "p.muted",
      {},
      "Every grade is already saved on this computer, in the folder ",
      text("bdi", data.folder),
      ".",
    ),
  ];
}

export const exportScreen = { title: "Export", load: () => call("export-form"), view };
