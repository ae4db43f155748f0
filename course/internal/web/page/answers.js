// Review and Students list answers in the same way.
import { load } from "./actions.js";
import { checkbox, element, shorten, text } from "./dom.js";
import { kept, state, update } from "./state.js";

// gradeLink opens an answer's card. Coming back, the teacher finds the link by its id.
export const gradeLink = (id, label) =>
  element("a", { id: `answer-${id}`, href: `#grade?answer=${id}&from=${state.screen}` }, label);

export const answerHeadings = [
  ["th", "Answer"],
  ["th", "Grade"],
  ["th", "By"],
  ["th", "Edit"],
];

// answerCells takes a row with no key for a blank answer.
export function answerCells(answer, above) {
  if (!answer.key) {
    const blank = element("td.wide", {}, above, element("p.muted", {}, "No answer"));
    return [blank, element("td", {}, "–"), element("td.by"), element("td")];
  }
  const by = { hand: "You", copy: "You, for the same answer", machine: "Machine" }[answer.by];
  const outOf = Boolean(answer.outOf) && element("span.muted", {}, ` of ${answer.outOf}`);
  const grade = answer.grade !== "" && [text("b.grade", answer.grade), outOf];
  return [
    element(
      "td.wide",
      {},
      above,
      text("p", shorten(answer.text, 600)),
      answer.feedback !== "" && text("p.feedback", answer.feedback),
    ),
    element("td.given", {}, answer.hidden ? element("span.muted", {}, "Hidden for the audit") : grade),
    element("td.by", {}, by ?? [element("span.tag.flag", {}, "Needs you"), element("p.muted", {}, answer.flag)]),
    element("td", {}, gradeLink(answer.key, answer.by === "hand" ? "Change" : "Grade")),
  ];
}

// refine changes what a list shows, from its first page unless that is what changes.
export function refine(filter, changes) {
  update(filter, { page: 0, ...changes });
  return load();
}

export const namesBox = () =>
  checkbox("Students’ names", kept.names, (names) => {
    update(kept, { names });
    load();
  });
