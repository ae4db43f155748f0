// This module says what an audit has shown and what to do next, in the same words on every screen.
import { act, change, go } from "./actions.js";
import { button, count, element, percent } from "./dom.js";

const start = () =>
  act("The audit did not start.", async () => {
    await change("audit");
    go("grade?audit");
  });

const stop = () => act("The audit did not stop.", () => change("stop-audit"));

const learn = () => act("That did not work.", () => change("learn"));

export const stopButton = () => button("button.stop-audit", stop, "Stop the audit");

export const auditLink = () => element("a.button.primary", { href: "#grade?audit" }, "Go on with the audit");

// isCurrent reports whether the last audit is of the present machine and target.
const isCurrent = ({ audit, target }) => audit !== null && !audit.earlier && audit.target === target;

// wasStopped reports whether starting an audit would go on with the last one.
const wasStopped = (status) => isCurrent(status) && status.audit.verdict === "undecided";

function advice(status) {
  const { audit, total, target, heldOut } = status;
  const gradeRest = `Grade the ${count(total.remaining, "answer")} left for you`;
  if (audit.running) {
    return "It goes on until it has decided, or you stop it.";
  }
  if (audit.canStop) {
    return "No answer needs you, so you can stop.";
  }
  if (total.machine + total.remaining === 0) {
    return "Every answer has your own grade now, so none rests on the machine.";
  }
  if (wasStopped(status)) {
    return "Go on with the audit to find out.";
  }
  if (audit.withheld > 0) {
    return heldOut > 0
      ? `${gradeRest}. Or let the machine learn from the audit, grade on, and audit again.`
      : `${gradeRest}. Or grade some of them, and audit again.`;
  }
  if (total.remaining > 0) {
    return `${gradeRest}. The machine learns from that, so only a new audit can check its grades afterwards.`;
  }
  if (audit.verdict === "passed" && audit.target < target && audit.low < target) {
    return `It does not show the ${percent(target)} that you want now. Audit again to check that.`;
  }
  return "Audit again to check the machine’s present grades.";
}

function introduction({ total, classes }) {
  return [
    element(
      "p",
      {},
      total.machine > 0 && `The machine grades ${count(total.machine, "answer")}, and no audit has checked it. `,
      "In an audit, you grade its answers in random order without seeing its grades, until it is clear whether it " +
        "agrees with you as often as you want.",
    ),
    total.remaining > 0 &&
      element("p.muted", {}, "An audit says most once no answer needs you, since each grade changes the machine."),
    !classes && element("p.muted", {}, "A score agrees if it is within a tenth of the scale of yours."),
  ];
}

function finding(status) {
  const { verdict, sentences } = status.audit;
  const [first, ...rest] = sentences;
  return [
    element(
      `div.finding.${verdict}`,
      {},
      element("p", {}, element("b", {}, first)),
      rest.map((sentence) => element("p", {}, sentence)),
    ),
    element("p.advice", {}, advice(status)),
  ];
}

function actions(status) {
  const { audit, noAudit, heldOut, total, questions } = status;
  if (audit?.running) {
    return [element("div.row", {}, auditLink(), stopButton())];
  }
  const resumes = wasStopped(status);
  const next = audit && !resumes && questions.find((q) => q.remaining > 0);
  const startLabel = resumes ? "Go on with the audit" : audit ? "Start another audit" : "Start the audit";
  const startIsNext = resumes || (total.remaining === 0 && !audit?.canStop);
  return [
    element(
      "div.row",
      {},
      next && element("a.button.primary", { href: `#grade?question=${next.key}` }, "Grade what is left"),
      noAudit === "" && button(`button.start-audit${startIsNext ? ".primary" : ""}`, start, startLabel),
      heldOut > 0 && button("button.learn", learn, `Let the machine learn from ${count(heldOut, "audit grade")}`),
    ),
    heldOut > 0 &&
      !audit.earlier &&
      element("p.muted", {}, "Once it has learned, the audit’s figure is marked as an earlier one."),
    noAudit !== "" && !isCurrent(status) && element("p.muted", {}, `No audit can start now: ${noAudit}.`),
  ];
}

export const auditReport = (status) =>
  element("div.audit", {}, status.audit ? finding(status) : introduction(status), actions(status));
