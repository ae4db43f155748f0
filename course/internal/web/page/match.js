// This screen asks whether a sheet is a newer export of a saved quiz, and which of its grades should carry over.
import { act, go } from "./actions.js";
import { button, checkbox, count, element, text } from "./dom.js";
import { toggled } from "./draft.js";
import { adopt, call, send } from "./server.js";
import { kept, update } from "./state.js";

// decide names the sheet that was shown, since another tab may have opened another meanwhile.
const decide = ({ number }, decision) =>
  act("That file was not opened.", async () => {
    adopt(await send("decide", { ...decision, number }));
    Object.assign(kept, { match: null, upload: null });
    go("questions");
  });

const side = (label, content) => element("div", {}, element("p.muted", {}, label), text("p", content));

const sides = (before, now) => element("div.pair", {}, side("In the saved quiz", before), side("In this file", now));

function studentsPart(students, checked, onchange) {
  const names = (place) => students.examples.map((pair) => pair[place] || "(no name)").join("\n");
  return element(
    "fieldset.doubt.students",
    {},
    element("legend", {}, "Some students have other names, such as these"),
    sides(names(0), names(1)),
    checkbox("These are the same students", checked, onchange),
  );
}

function matchPanel(match, choose) {
  const pairs = match.questions ?? [];
  const uncertain = pairs.filter((pair) => !pair.certain);
  kept.match.choices[match.id] ??= {
    questions: uncertain.filter((pair) => pair.suggested).map((pair) => pair.place),
    students: match.students?.suggested ?? false,
  };
  const choices = kept.match.choices[match.id];
  const { questions, students } = choices;
  const carried = pairs
    .filter((pair) => pair.certain || questions.includes(pair.place))
    .reduce((total, pair) => total + pair.grades + (students ? pair.renamed : 0), 0);
  const questionPart = (pair) =>
    element(
      "fieldset.doubt",
      {},
      element("legend", {}, `Question ${pair.place + 1}`),
      sides(pair.oldText, pair.text),
      checkbox("This is the same question, so keep its grades and rubric", questions.includes(pair.place), () =>
        update(choices, { questions: toggled(questions, pair.place) }),
      ),
    );
  const certain = pairs.length - uncertain.length;
  return element(
    "section.panel",
    {},
    element("h2", {}, "Saved quiz: ", text("bdi", match.name)),
    certain > 0 && element("p", {}, `Both have ${count(certain, "question")} with the same text.`),
    uncertain.map(questionPart),
    match.students && studentsPart(match.students, students, (checked) => update(choices, { students: checked })),
    element(
      "div.spread",
      {},
      element("p.carried", { role: "status" }, `${carried} of your ${count(match.grades, "grade")} would carry over.`),
      button("button.same", () => choose({ id: match.id, ...choices }), "This is the same quiz"),
    ),
    element("p.muted", {}, "The saved quiz then goes on with this file’s answers."),
  );
}

// load stays with the sheet that the teacher has seen.
async function load(previous, changed) {
  const waiting = previous && !changed ? previous : await call("matches");
  if (waiting && kept.match?.number !== waiting.number) {
    kept.match = { number: waiting.number, choices: {} };
  }
  return waiting ?? "grade";
}

function view(waiting) {
  kept.match ??= { number: waiting.number, choices: {} };
  const choose = (decision) => decide(waiting, decision);
  return [
    element("h1", {}, "Is this a quiz that you have begun?"),
    element(
      "p.lead",
      {},
      text("b", waiting.name),
      " may be a newer export of a saved quiz. No grade carries over until you say so.",
    ),
    waiting.matches.map((match) => matchPanel(match, choose)),
    element(
      "section.panel.spread",
      { "aria-label": "Another quiz" },
      element("p", {}, "Or start afresh, and leave what is saved as it is."),
      button("button.another", () => choose({}), "This is another quiz"),
    ),
    element("p", {}, element("a", { href: "#start" }, "Choose another file")),
  ];
}

export const matchScreen = { title: "Which quiz?", load, view };
