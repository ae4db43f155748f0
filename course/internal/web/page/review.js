// This screen lists every answer with its grade, and sums up a question.
import { go } from "./actions.js";
import { answerCells, answerHeadings, gradeLink, namesBox, refine } from "./answers.js";
import { countsBar, questionOptions, sizeOf } from "./counts.js";
import { button, count, element, field, input, pager, select, shorten, table, text } from "./dom.js";
import { call, Failure } from "./server.js";
import { kept, quiz, state } from "./state.js";
import { studentPanel } from "./students.js";

const graders = [
  ["", "Anyone"],
  ["hand", "You"],
  ["copy", "You, for the same answer"],
  ["machine", "The machine"],
  ["remaining", "Still needs you"],
];

function summaryPart(summary) {
  const [spread, wrong] = [summary.spread ?? [], summary.wrong ?? []];
  const most = Math.max(...spread.map(sizeOf));
  const row = (counts) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, text("bdi", counts.grade)),
      element("td.wide", {}, countsBar(counts, most)),
      [counts.hand, counts.copies, counts.machine].map((n) => element("td.number", {}, `${n}`)),
    );
  const common = (answer) =>
    element(
      "li",
      { key: answer.key },
      text("b.grade", answer.grade),
      element(
        "div",
        {},
        text("p", shorten(answer.text, 160)),
        gradeLink(`${answer.key}&like`, `Grade or comment on ${count(answer.count, "answer")} like this`),
      ),
    );
  const numbers = ["You", "Same", "Machine"].map((label) => ["th.number", label]);
  return element(
    "div.halves",
    {},
    element(
      "section.panel",
      {},
      element("h2", {}, "Spread of grades"),
      spread.length > 0
        ? table([["th", "Grade"], [], ...numbers], spread.map(row))
        : element("p.muted", {}, "No answer has a grade yet."),
    ),
    element(
      "section.panel.common",
      {},
      element("h2", {}, "Common wrong answers"),
      wrong.length > 0
        ? element("ul.evidence", {}, wrong.map(common))
        : element("p.muted", {}, "No wrong answer comes up twice."),
    ),
  );
}

function listPart(page, filter) {
  const row = (answer) =>
    element(
      "tr",
      { key: answer.key },
      element("td.number", {}, `${answer.question}`),
      kept.names && text("td.name", answer.student ?? ""),
      answerCells(answer),
    );
  return [
    table([["th", "Question"], kept.names && ["th", "Student"], ...answerHeadings], page.rows.map(row)),
    pager(page, (to) => refine(filter, { page: to })),
  ];
}

// studentsPart shows those whom the search names, if they are few.
function studentsPart(students, search) {
  const open = () => {
    Object.assign(quiz().students, { search, page: 0 });
    go("students");
  };
  if (students.rows[0].answers) {
    return students.rows.map((student) => studentPanel(student));
  }
  return element(
    "p",
    {},
    button("button.link", open, `${count(students.matches, "student")} with that in a name or an id`),
  );
}

// findStudents finds none in a sheet that does not say who they are. The screen Students says why.
async function findStudents(search) {
  try {
    const students = await call("students", { search, names: kept.names });
    return students.matches > 0 ? students : null;
  } catch (error) {
    if (error instanceof Failure) {
      return null;
    }
    throw error;
  }
}

async function load() {
  const filter = quiz().review;
  const { questions, sample } = state.status;
  if (filter.question !== "" && !questions.some((q) => q.key === filter.question)) {
    Object.assign(filter, { question: questions[0]?.key ?? "", page: 0 });
  }
  const [page, summary, students] = await Promise.all([
    call("review", { ...filter, names: kept.names }),
    filter.question !== "" && call("summary", filter.question),
    filter.search.trim() !== "" && !sample && findStudents(filter.search),
  ]);
  return { page, summary, students };
}

function view({ page, summary, students }) {
  const filter = quiz().review;
  const { questions, classes } = state.status;
  const chosen = (name, options) =>
    select(options, filter[name], (value) => refine(filter, { [name]: value }), { id: name });
  const typed = (name, properties) =>
    input("input", filter[name], (value) => refine(filter, { [name]: value }), { id: name, ...properties });
  const grades = classes && [["", "Any"], ...classes.map((name) => [name, name])];
  return [
    element(
      "div.spread",
      {},
      element("h1", {}, "Review"),
      field("Question", chosen("question", [["", "All questions"], ...questionOptions(questions)])),
    ),
    summary && summaryPart(summary),
    element(
      "section.panel",
      { "aria-label": "Answers" },
      element(
        "div.row",
        {},
        field("Search answers, feedback and students", typed("search", { type: "search" })),
        field("Graded by", chosen("by", graders)),
        field("Grade", grades ? chosen("grade", grades) : typed("grade", { size: 4 })),
        namesBox(),
      ),
      students && studentsPart(students, filter.search),
      element("p.muted.matches", { role: "status" }, (page.matches > 0 || !students) && count(page.matches, "answer")),
      page.matches > 0 ? listPart(page, filter) : !students && element("p.muted.empty", {}, "No answer matches."),
    ),
  ];
}

export const reviewScreen = { title: "Review", load, view };
