// These are the parts of the grading screen that show the question, the answer and the suggestion.
import { marked } from "./difference.js";
import { checkbox, count, element, key, percent, shorten, text } from "./dom.js";
import { draftOf, edit, toggled } from "./draft.js";

export function questionPart(card) {
  const references = card.references ?? [];
  const listed = references.map((reference) => text("p.reference", reference));
  return [
    text("h1", card.text),
    references.length === 0 &&
      element("p.muted", {}, "No reference answer. ", element("a", { href: "#questions" }, "Add one")),
    listed[0],
    references.length > 1 &&
      element("details", {}, element("summary", {}, count(references.length - 1, "more reference")), listed.slice(1)),
  ];
}

// textsOf returns a list of exact copies for each of a card's different texts.
export const textsOf = (card) => [...Map.groupBy(card.answers, (answer) => answer.text).values()];

function studentsPart(copies) {
  const names = copies.map((answer) => answer.student).filter(Boolean);
  return names.length > 0 && text("p.muted", names.join(", "));
}

function feedbackPart(copies) {
  const given = [...new Set(copies.map((answer) => answer.feedback).filter(Boolean))];
  return given.map((feedback) => text("p.muted", feedback));
}

// groupPart lets the teacher take texts out, but never all of them.
function groupPart(card, texts) {
  const { out } = draftOf(card);
  const first = texts[0][0].text;
  const included = texts.filter(([answer]) => !out.includes(answer.text));
  const row = (copies, i) => {
    const own = copies[0].text;
    const isIncluded = !out.includes(own);
    const label = [
      element("span.tag", {}, count(copies.length, "answer")),
      marked(i === 0 && !card.common ? "span.said" : "span", own, card.common ? own : first),
    ];
    const properties = { id: `text-${i}`, disabled: isIncluded && included.length === 1 };
    const toggle = () => edit(card, { out: toggled(out, own) });
    return element(
      "li",
      {},
      checkbox(label, isIncluded, toggle, properties),
      studentsPart(copies),
      feedbackPart(copies),
    );
  };
  const advice = card.common
    ? `They have ${card.common} now. Untick a text to leave it as it is. `
    : "Differences from the first are marked. Untick a text to grade it apart. ";
  return element(
    "fieldset.group",
    {},
    element(
      "legend",
      {},
      element("b", {}, `Your grade goes to ${count(included.flat().length, "answer")}. `),
      element("span.muted", {}, advice),
      key("x"),
    ),
    element("ul", {}, texts.map(row)),
  );
}

export function answerPart(card) {
  const texts = textsOf(card);
  const { answers } = card;
  const single = () => [
    marked("p.said", answers[0].text),
    answers.length > 1 &&
      element("p.muted", {}, `Your grade goes to ${answers.length} answers with exactly this text.`),
    studentsPart(answers),
    feedbackPart(answers),
  ];
  return element(
    "section.panel.answer",
    { "aria-label": "The answer" },
    texts.length > 1 ? groupPart(card, texts) : single(),
    Boolean(card.own?.rival) &&
      text(
        "p.notice",
        `You gave this answer ${card.own.grade} here, and the file now has ${card.own.rival}. Which counts?`,
      ),
  );
}

// certainty gives no figure beside a flag that holds however confident the model is.
function certainty({ copy, flag, confidence }) {
  if (copy) {
    return "This is your own grade of the same answer.";
  }
  return flag === "" || flag === "unsure" ? `${percent(confidence)} sure.` : `The machine is not sure. Why: ${flag}.`;
}

function nearMissPart(own, near) {
  return element(
    "div.near",
    {},
    element("h3", {}, "This answer"),
    marked("p", own, near),
    element("h3", {}, "A graded answer or a reference"),
    marked("p", near, own),
  );
}

export const suggestionPart = (answer, suggestion, machine) =>
  element("section.panel.suggestion", {}, element("h2", {}, "Suggestion"), opinionPart(answer, suggestion, machine));

function opinionPart(answer, suggestion, machine) {
  if (!suggestion) {
    const why = machine.error
      ? "The machine has stopped, so there is none."
      : "The machine has not read this answer yet.";
    return element("p.muted", {}, `${why} You need not wait for it.`);
  }
  const graded = (other) =>
    element(
      "li",
      {},
      text("b.grade", other.grade),
      element("div", {}, text("p", shorten(other.text, 200)), other.feedback !== "" && text("p.muted", other.feedback)),
    );
  return [
    element("p.verdict", {}, text("b.grade", suggestion.grade), element("span", {}, certainty(suggestion))),
    suggestion.near !== "" && nearMissPart(answer.text, suggestion.near),
    suggestion.evidence
      ? [
          element("h3", {}, "The nearest that you have graded"),
          element("ul.evidence", {}, suggestion.evidence.map(graded)),
        ]
      : element("p.muted", {}, "This is a first guess, since you have graded no answer to this question."),
  ];
}
