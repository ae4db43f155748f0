// This screen says how much is left, runs the audit, and points out like answers with different grades.
import { bar, count, element, field, fill, form, percent, refill, select, shorten, text } from "./dom.js";
import { adopt, attempt, call, go, shared } from "./server.js";

const sizeOf = (counts) => counts.hand + counts.machine + counts.remaining;

const barOf = (counts) => bar(sizeOf(counts), ["hand", counts.hand], ["machine", counts.machine]);

function overview({ total }) {
  const figure = (name, n, label) => element(`div.figure.${name}`, {}, element("b", {}, n.toLocaleString("en")), label);
  return [
    element(
      "div.figures",
      {},
      figure("hand", total.hand, "graded by you"),
      figure("machine", total.machine, "left to the machine"),
      figure("remaining", total.remaining, "still need you"),
    ),
    total.remaining > 0 &&
      element("p.muted", {}, "The last number is an estimate. It tends to fall as the machine learns."),
  ];
}

function byQuestion({ questions }) {
  const row = (q, i) =>
    element(
      "tr",
      {},
      element(
        "th",
        { scope: "row" },
        element("a", { href: `#grade?question=${q.key}` }, `${i + 1}. `, text("bdi", shorten(q.text, 70))),
      ),
      element("td.wide", {}, barOf(q)),
      [q.hand, q.machine, q.remaining].map((n) => element("td.number", {}, `${n}`)),
    );
  const heading = (label) => element("th.number", { scope: "col" }, label);
  return element(
    "table",
    {},
    element(
      "thead",
      {},
      element(
        "tr",
        {},
        element("th", { scope: "col" }, "Question"),
        element("td"),
        ["You", "Machine", "To go"].map(heading),
      ),
    ),
    element("tbody", {}, questions.map(row)),
  );
}

// finding words an audit that has ended.
export function finding({ audit, target, total }) {
  const interval = `${Math.floor(100 * audit.low)}% to ${Math.ceil(100 * audit.high)}%`;
  let verdict = `That fits the ${percent(target)} that you want, but so few answers cannot prove it. A larger audit would say more.`;
  if (audit.low >= target) {
    const rest =
      total.remaining > 0
        ? `grade the ${count(total.remaining, "answer")} that still need you, and stop`
        : "you can stop";
    verdict = `That is at least the ${percent(target)} that you want, so ${rest}.`;
  } else if (audit.high < target) {
    verdict = `That is below the ${percent(target)} that you want. Ask for a higher agreement, so that you get more to grade.`;
  }
  return [
    element(
      "p.finding",
      {},
      element(
        "b",
        {},
        `The machine agreed with you on ${audit.right} of ${audit.size}, or ${percent(audit.right / audit.size)}.`,
      ),
      ` Its agreement on the answers left to it is ${interval} (a 90% interval).`,
    ),
    element("p", {}, verdict),
    audit.since > 0 &&
      element(
        "p.notice",
        {},
        `It has learned from ${count(audit.since, "more grade")} since, so its grades may have changed.`,
      ),
    audit.number > 1 &&
      element(
        "p.muted",
        {},
        `This is audit ${audit.number}. Repeating audits until one passes overstates the agreement.`,
      ),
  ];
}

function auditPart(status) {
  const { audit, total, machine, classes } = status;
  if (audit?.left > 0) {
    return element(
      "p",
      {},
      element(
        "a.button.primary",
        { href: "#grade?audit" },
        `Go on with the audit: ${count(audit.left, "answer")} left`,
      ),
    );
  }
  const size = element("input", { type: "number", min: 1, value: 30, required: true, id: "audit-size" });
  const start = () =>
    attempt("The audit did not start.", async () => {
      adopt(await call("audit", document.getElementById("audit-size").valueAsNumber));
      go("grade?audit");
    });
  const ended = audit?.size > 0;
  const begin = element(
    `button${ended ? "" : ".primary"}`,
    { disabled: machine.task !== "" },
    ended ? "Start another audit" : "Start the audit",
  );
  return [
    ended
      ? element("div", {}, finding(status))
      : element(
          "p",
          {},
          "The counts above rest on the machine’s own confidence. To know how well it really " +
            "agrees with you, grade a random sample of its answers without seeing its grades.",
        ),
    !classes && element("p.muted", {}, "A score agrees if it is within a tenth of the scale of yours."),
    total.machine > 0
      ? form("form.row", start, field("Answers to check", size), begin)
      : element("p.muted", {}, "No answer is left to the machine, so there is nothing to check."),
  ];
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

export async function progressScreen(view) {
  const [counts, audit, table, pairs] = Array.from({ length: 4 }, () => element("div"));
  const targets = [...new Set([0.8, 0.85, 0.9, 0.95, 0.98, shared.status.target])].map((share) => [
    `${share}`,
    percent(share),
  ]);
  const target = select(targets, `${shared.status.target}`, (share) =>
    attempt("Not saved.", async () => adopt(await call("target", Number(share)))),
  );
  fill(
    view,
    element("div.spread", {}, element("h1", {}, "Can you stop?"), field("The machine should agree with me on", target)),
    element("section.panel", { "aria-label": "Who grades what" }, counts),
    element("section.panel", {}, element("h2", {}, "Audit"), audit),
    element("section.panel", {}, element("h2", {}, "By question"), table),
    element("section.panel", {}, element("h2", {}, "Like answers that you graded differently"), pairs),
  );
  const onStatus = async () => {
    const { status } = shared;
    target.value = `${status.target}`;
    refill(counts, overview(status));
    refill(table, byQuestion(status));
    refill(audit, auditPart(status));
    if (status.machine.task === "" || !pairs.hasChildNodes()) {
      const found = await call("disagreements").catch(() => []);
      refill(pairs, pairsPart(found));
    }
  };
  await onStatus();
  return { onStatus };
}
