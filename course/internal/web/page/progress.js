// This screen says how much is left, runs the audit, and points out like answers with different grades.
import { act, change } from "./actions.js";
import { auditReport } from "./audit.js";
import { countsBar } from "./counts.js";
import { element, field, percent, select, shorten, table, text } from "./dom.js";
import { call } from "./server.js";
import { state } from "./state.js";

function overview({ total, audit }) {
  const figure = (name, n, label) => element(`div.figure.${name}`, {}, element("b", {}, n.toLocaleString("en")), label);
  return [
    element(
      "div.figures",
      {},
      figure("hand", total.hand, "graded by you"),
      figure("copies", total.copies, "the same as those"),
      figure("machine", total.machine, "left to the machine"),
      figure("remaining", total.remaining, "still need you"),
    ),
    total.remaining > 0 &&
      !audit?.withheld &&
      element("p.muted", {}, "The last number is an estimate. It tends to fall as the machine learns."),
  ];
}

function byQuestion({ questions }) {
  const row = (q) =>
    element(
      "tr",
      {},
      element(
        "th",
        { scope: "row" },
        element("a", { href: `#grade?question=${q.key}` }, `${q.number}. `, text("bdi", shorten(q.text, 70))),
      ),
      element("td.wide", {}, countsBar(q)),
      [q.hand, q.copies, q.machine, q.remaining].map((n) => element("td.number", {}, `${n}`)),
    );
  const numbers = ["You", "Same", "Machine", "To go"].map((label) => ["th.number", label]);
  return table([["th", "Question"], [], ...numbers], questions.map(row));
}

function pairsPart(pairs) {
  const side = (answer) =>
    element(
      "div",
      {},
      text("b.grade", answer.grade),
      text("p", answer.text),
      element("a", { href: `#grade?answer=${answer.key}&from=progress` }, "Change"),
    );
  const pair = ({ question, answers }) =>
    element("li", {}, text("p.muted", shorten(question, 120)), element("div.pair", {}, answers.map(side)));
  return pairs.length > 0 ? element("ul.pairs", {}, pairs.map(pair)) : element("p.muted", {}, "None found.");
}

// load leaves the pairs as they are while the machine is at work, since they rest on what it finds alike.
const load = (pairs, changed) =>
  pairs && !changed && (state.status.machine.task || state.status.machine.strong) ? pairs : call("disagreements");

function view(pairs) {
  const { status } = state;
  const targets = [...new Set([0.8, 0.85, 0.9, 0.95, 0.98, status.target])].map((share) => [
    `${share}`,
    percent(share),
  ]);
  const choose = (share) => act("Not saved.", () => change("target", Number(share)));
  const target = select(targets, `${status.target}`, choose, { id: "target" });
  return [
    element("div.spread", {}, element("h1", {}, "Can you stop?"), field("The machine should agree with me on", target)),
    element("section.panel", { "aria-label": "Who grades what" }, overview(status)),
    element("section.panel", {}, element("h2", {}, "Audit"), auditReport(status)),
    element("section.panel", {}, element("h2", {}, "By question"), byQuestion(status)),
    element("section.panel", {}, element("h2", {}, "Like answers that you graded differently"), pairsPart(pairs)),
  ];
}

export const progressScreen = { title: "Progress", load, view };
