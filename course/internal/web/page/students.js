// This screen has each student's answers, grades, feedback and total.
import { answerCells, answerHeadings, namesBox, refine } from "./answers.js";
import { count, element, field, input, pager, shorten, table, text } from "./dom.js";
import { toggled } from "./draft.js";
import { call, Failure, Unreachable } from "./server.js";
import { kept, quiz, state } from "./state.js";

const totalOf = ({ total, outOf }) => (total === "" ? "Hidden for the audit" : `${total} of ${outOf}`);

function answersPart({ answers }) {
  const row = (answer) =>
    element(
      "tr",
      {},
      element("td.number", {}, `${answer.question}`),
      answerCells(answer, text("p.muted", shorten(answer.title, 90))),
    );
  return table([["th", "Question"], ...answerHeadings], answers.map(row));
}

// studentPanel takes the function that opens or closes it, unless it stays open.
export function studentPanel(student, toggle) {
  const { number, name, remaining, answers } = student;
  const others = student.others ?? [];
  const line = [
    text("b.name", name ?? `Student ${number}`),
    others.length > 0 && element("span.muted", {}, `Attempt ${student.attempt} of ${others.length + 1} counts`),
    remaining > 0 && element("span.tag.flag", {}, `${count(remaining, "answer")} for you`),
    element("b.total", {}, totalOf(student)),
  ];
  const other = (attempt) => [
    element("p.attempt", {}, `Attempt ${attempt.attempt}, which does not count: ${totalOf(attempt)}`),
    attempt.answers && answersPart(attempt),
  ];
  return element(
    "div.student",
    { key: number },
    toggle
      ? element("button.line", { type: "button", "aria-expanded": Boolean(answers), onclick: toggle }, line)
      : element("div.line", {}, line),
    answers && [answersPart(student), others.map(other)],
  );
}

async function load() {
  try {
    return await call("students", { ...quiz().students, names: kept.names });
  } catch (error) {
    if (error instanceof Failure && !(error instanceof Unreachable)) {
      return { failure: error };
    }
    throw error;
  }
}

function failurePart({ message, control }) {
  const [screen, label] = ["username", "points", "attempt"].includes(control)
    ? ["export", "Export"]
    : ["questions", "Questions"];
  return element(
    "p.notice",
    {},
    `There are no totals. ${message} `,
    element("a", { href: `#${screen}` }, `Go to ${label}`),
  );
}

function view(page) {
  const filter = quiz().students;
  if (page.failure) {
    return [element("h1", {}, "Students"), failurePart(page.failure)];
  }
  const search = input("input", filter.search, (typed) => refine(filter, { search: typed }), {
    id: "search",
    type: "search",
  });
  const isFound = filter.search.trim() !== "" && page.matches <= 3;
  const toggle = ({ number }) => refine(filter, { open: toggled(filter.open, number), page: page.page });
  return [
    element("h1", {}, "Students"),
    element(
      "section.panel",
      { "aria-label": "Students" },
      element("div.row", {}, field("Find a student by name, e-mail or id", search), namesBox()),
      element(
        "p.muted.matches",
        { role: "status" },
        `${count(page.matches, "student")}. `,
        state.status.classes && [
          "The classes have the points that you give them on ",
          element("a", { href: "#export" }, "Export"),
          ".",
        ],
      ),
      page.rows.map((student) => studentPanel(student, !isFound && (() => toggle(student)))),
      pager(page, (to) => refine(filter, { page: to })),
    ),
  ];
}

export const studentsScreen = { title: "Students", load, view };
