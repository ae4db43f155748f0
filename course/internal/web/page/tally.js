// These parts of the grading screen say how far the teacher is.
import { go } from "./actions.js";
import { auditLink, auditReport, stopButton } from "./audit.js";
import { countsBar, questionOptions } from "./counts.js";
import { button, count, element, key, select } from "./dom.js";
import { isAudit, move, moveTo, origin } from "./grading.js";
import { quiz, state } from "./state.js";

function auditTop({ graded, running }) {
  return element(
    "div.spread",
    {},
    element(
      "p",
      {},
      element("b", {}, `Audit: ${graded} graded. `),
      running && "The machine’s grades are hidden. It goes on until it has decided.",
    ),
    running && stopButton(),
  );
}

function sampleTop(total) {
  const words = `Sample: ${total.hand} of ${total.hand + total.remaining} graded`;
  return element("div.top", {}, element("p", {}, words), countsBar(total));
}

function auditNotice() {
  const words = "An audit is under way. Finish it first, since a grade given here changes the machine that it checks.";
  return element("div.notice.spread", {}, element("span", {}, words), auditLink());
}

export function topPart(card) {
  const { questions, audit, sample, total } = state.status;
  if (isAudit() || sample) {
    return element("div", {}, isAudit() ? audit && auditTop(audit) : sampleTop(total));
  }
  const own = questions.find((q) => q.key === card.question) ?? questions[0];
  const properties = { id: "chooser", "aria-label": "Question", disabled: origin() !== null };
  return element(
    "div",
    {},
    audit?.running && !card.blind && auditNotice(),
    own &&
      element(
        "div.top",
        {},
        select(questionOptions(questions), own.key, moveTo, properties),
        element(
          "div",
          {},
          element(
            "p",
            {},
            `${own.hand} by you · `,
            own.copies > 0 && `${own.copies} the same as those · `,
            `${own.machine} by the machine · `,
            element("b", {}, `${own.remaining} to go`),
          ),
          countsBar(own),
        ),
      ),
  );
}

// onwardOf returns the label and the action of Enter once there is no answer to show.
export function onwardOf(card) {
  const { questions, sample, audit } = state.status;
  if (sample || (isAudit() && audit?.canStop)) {
    return { label: "Export the grades", action: () => go("export") };
  }
  const place = questions.findIndex((q) => q.key === card.question);
  const next = place >= 0 && [...questions.slice(place + 1), ...questions.slice(0, place)].find((q) => q.remaining > 0);
  if (next) {
    return { label: "Next question", action: () => moveTo(next.key) };
  }
  return { label: isAudit() ? "Go to Progress" : "See whether you can stop", action: () => go("progress") };
}

// ending says what to do once there is no answer to show.
export function ending(card) {
  const { label, action } = onwardOf(card);
  if (isAudit()) {
    return element(
      "section.panel.done",
      {},
      element("h1", {}, "The audit’s result"),
      auditReport(state.status),
      button(state.status.audit?.canStop ? "button.primary" : "button", action, label, key("Enter")),
    );
  }
  const { skipped, beyond } = quiz();
  const own = state.status.questions.find((q) => q.key === card.question);
  const hasSkipped = skipped.length > 0 && (own ?? state.status.total).remaining > 0;
  const done = own ? "This question needs no more of your grades, for now." : "That was the last answer.";
  return element(
    "section.panel.done",
    {},
    element(own ? "h2" : "h1", {}, hasSkipped ? "Only answers that you skipped are left." : done),
    own?.machine > 0 &&
      !own.behind &&
      element("p", {}, `The machine is sure enough of the other ${count(own.machine, "answer")}.`),
    element(
      "div.row",
      {},
      button("button.primary", action, label, key("Enter")),
      hasSkipped && button("button.skipped", () => move({ skipped: [] }), "Show the skipped answers"),
      own?.machine > 0 && !beyond && button("button.beyond", () => move({ beyond: true }), "Grade more anyway"),
    ),
  );
}
