// This screen shows how the sheet was understood, and lets the teacher correct that.
import { act, change, go, load as reload } from "./actions.js";
import { changesPanel, choiceName } from "./changes.js";
import { button, checkbox, count, element, field, form, input, select, text } from "./dom.js";
import { readingForm } from "./reading.js";
import { call, Failure } from "./server.js";
import { dropIdleEdits, edit, edited, editQuestion, editsOf, fieldsOf, schemeOf, schemes } from "./setup.js";
import { open } from "./start.js";
import { focusOn, quiz, state, update } from "./state.js";

// effectWords says what a question's new points or classes would do to its grades.
function effectWords({ same, changed, unfit }) {
  const grades = (n, one, many) => n > 0 && `${count(n, "grade")} ${n === 1 ? one : many}`;
  const parts = [
    grades(same, "keeps its value, and is not scaled", "keep their values, and are not scaled"),
    grades(changed, "changes with it", "change with it"),
    grades(unfit, "no longer fits, so its answer needs you again", "no longer fit, so their answers need you again"),
  ];
  return `If you save, ${parts.filter(Boolean).join("; ")}.`;
}

function questionPanel(question, number, { effects, points }) {
  const fields = fieldsOf(question);
  const references = fields.references?.length > 0 ? fields.references : [""];
  const set = (changes) => editQuestion(question.key, changes);
  const reference = (value, i) => {
    const placeholder = "None yet. The machine grades better with one.";
    const properties = { id: `reference-${number}-${i}`, rows: 1, placeholder };
    const control = input("textarea", value, (typed) => set({ references: references.with(i, typed) }), properties);
    return field(i === 0 ? "Reference answer" : `Reference answer ${i + 1}`, control);
  };
  const addReference = () => {
    set({ references: [...references, ""] });
    focusOn(`reference-${number}-${references.length}`);
  };
  const numeric = (label, name) => {
    const type = (typed) => {
      set({ [name]: typed });
      reload();
    };
    return field(label, input("input", `${fields[name]}`, type, { id: `${name}-${number}`, size: 6, required: true }));
  };
  const counts = [count(question.answers, "answer"), `${question.blank} blank`, `${question.graded} graded`];
  return element(
    "section.panel",
    { key: question.key },
    element(
      "div.spread",
      {},
      element("h2", {}, `Question ${number}`, element("span.muted", {}, counts.join(" · "))),
      checkbox("Grade this question", !fields.skipped, (checked) => set({ skipped: !checked }), {
        id: `graded-${number}`,
      }),
    ),
    field(
      "Question",
      input("textarea", fields.text, (typed) => set({ text: typed }), { id: `text-${number}`, rows: 1 }),
    ),
    references.map(reference),
    element(
      "div.spread",
      {},
      element("div.row", {}, points && [numeric("Lowest", "min"), numeric("Highest", "max"), numeric("Step", "step")]),
      button("button.link", addReference, "Add a reference"),
    ),
    effects[question.key] && element("p.notice.effect", {}, effectWords(effects[question.key])),
    question.example !== "" && element("p.muted", {}, "An answer: ", text("bdi", question.example)),
  );
}

const readAgain = (reading) =>
  act("The file could not be read that way. The quiz stays as it was.", async () => {
    const own = quiz();
    await open({ quiz: state.status.quiz, reading }, "questions");
    own.reading = null;
  });

function zerosPart({ zeros }, given) {
  const reread = (label) => button("button.zeros", () => readAgain({ ...given, zeros: !given.zeros }), label);
  if (given.zeros) {
    const words = "The platform’s zeros count as your grades.";
    return element("div.notice.spread", {}, element("span", {}, words), reread("Count them as not graded"));
  }
  const words =
    `The file has 0 points for ${count(zeros, "answer")}. The platform may give that to an answer that nobody has ` +
    "marked, so those count as not graded.";
  return zeros > 0 && element("div.notice", {}, element("p", {}, words), reread("Count the zeros as my grades"));
}

function readingPart({ setup, reading }) {
  const own = quiz();
  const present = own.reading ?? reading.given;
  return element(
    "details.how",
    own.reading ? { open: true } : {},
    element("summary", {}, "How the file is read"),
    element(
      "div.panel",
      {},
      setup.notes?.map((note) => text("p", note)),
      !state.status.sample &&
        readingForm(
          reading,
          present,
          (changed) => update(own, { reading: changed }),
          () => readAgain(present),
        ),
    ),
  );
}

function takeChange(change, side) {
  const value = change[side];
  if (change.field === "classes") {
    edit({ scheme: schemeOf(value), ownScheme: false });
  } else {
    editQuestion(change.question, change.field === "scale" ? value : { [change.field]: value });
  }
  edit({ choices: { ...editsOf().choices, [choiceName(change)]: side } });
  reload();
}

function schemePart(setup, scheme) {
  const isOwn = editsOf().ownScheme || !schemes.some(([value]) => value === scheme);
  const set = (changes) => {
    edit(changes);
    reload();
  };
  const choose = (chosen) =>
    set({ ownScheme: chosen === "own", scheme: chosen === "own" ? "good, fair, poor" : chosen });
  const classes = input("input", scheme, (typed) => set({ ownScheme: true, scheme: typed }), {
    id: "classes",
    size: 30,
  });
  const copyScale = () => {
    const { min, max, step } = fieldsOf(setup.questions[0]);
    for (const question of setup.questions) {
      editQuestion(question.key, { min, max, step });
    }
    reload();
  };
  return element(
    "div.row",
    {},
    field("Grade with", select(schemes, isOwn ? "own" : scheme, choose, { id: "scheme" })),
    isOwn && field("Your classes, the best first", classes),
    scheme === "points" &&
      setup.questions.length > 1 &&
      button("button.link", copyScale, "Give all the first one’s points"),
  );
}

// effectsOf has none for edits that cannot be saved. Saving them says why.
async function effectsOf(setup) {
  try {
    return quiz().setup ? await call("effects", edited(setup)) : {};
  } catch (error) {
    if (error instanceof Failure) {
      return {};
    }
    throw error;
  }
}

// save stops if the screen has not yet said what that would do to the grades.
function save({ setup, effects }) {
  act("Not saved.", async () => {
    const form = edited(setup);
    if (JSON.stringify(await call("effects", form)) !== JSON.stringify(effects)) {
      state.said = { words: "Not saved yet. See what this does to your grades, and save again." };
      return;
    }
    await change("confirm", form);
    quiz().setup = null;
    go("grade");
  });
}

function savePart({ effects }) {
  const total = { same: 0, changed: 0, unfit: 0 };
  for (const effect of Object.values(effects)) {
    for (const name of Object.keys(total)) {
      total[name] += effect[name];
    }
  }
  const discard = () => {
    update(quiz(), { setup: null });
    focusOn();
    reload();
  };
  return element(
    "div.saving",
    {},
    element("p.remark", { role: "status" }, Object.keys(effects).length > 0 && effectWords(total)),
    quiz().setup && button("button.link.discard", discard, "Discard my changes"),
    element("button.primary", { id: "confirm" }, state.status.confirmed ? "Save and grade" : "Start grading"),
  );
}

async function load(previous) {
  const [setup, reading] = await Promise.all([call("setup"), previous?.reading ?? call("reading")]);
  dropIdleEdits(setup);
  return { setup, reading, effects: await effectsOf(setup) };
}

function view(data) {
  const { setup, reading, effects } = data;
  const { audit, sample } = state.status;
  const { scheme = schemeOf(setup.classes), choices } = editsOf();
  const answers = setup.questions.reduce((total, question) => total + question.answers, 0);
  const origin = setup.platform ? ` in this export from ${setup.platform}` : "";
  return [
    element("h1", {}, "Check the questions"),
    element(
      "p.lead",
      {},
      `runexp found ${count(setup.questions.length, "question")} and ${count(answers, "answer")}` +
        `${origin}. Correct anything that is wrong. You can come back here at any time.`,
    ),
    setup.warnings?.map((warning) => element("p.notice", {}, warning)),
    !sample && zerosPart(setup, reading.given),
    audit &&
      audit.verdict !== "void" &&
      element("p.notice", {}, "Changing the classes or a question’s points voids your audit."),
    readingPart(data),
    form(
      "form",
      () => save(data),
      setup.changes && changesPanel(setup, choices, takeChange),
      schemePart(setup, scheme),
      setup.questions.map((question, i) => questionPanel(question, i + 1, { effects, points: scheme === "points" })),
      savePart(data),
    ),
  ];
}

export const questionsScreen = { title: "Questions", load, view };
