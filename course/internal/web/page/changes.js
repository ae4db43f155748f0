// This part of the Questions screen shows what the file now says otherwise than the teacher, who must choose.
import { element, text } from "./dom.js";

const fields = {
  classes: { name: "What to grade with", show: (classes) => classes?.join(", ") ?? "Points" },
  text: { name: "the text", show: (words) => words || "None" },
  references: { name: "the reference", show: (references) => references?.join("\n") || "None" },
  scale: { name: "the points", show: ({ min, max, step }) => `${min} to ${max}, in steps of ${step}` },
};

export const choiceName = ({ question, field, file }) => JSON.stringify([question, field, file]);

// changesPanel belongs in the form, which then cannot be sent with a choice left open. The choices are "yours" or "file",
// by the name that choiceName gives.
export function changesPanel(setup, choices, take) {
  const choice = (change, i) => {
    const { name, show } = fields[change.field];
    const number = setup.questions.findIndex((question) => question.key === change.question) + 1;
    const option = (label, side) =>
      element(
        "label.check",
        {},
        element("input", {
          type: "radio",
          name: `change-${i}`,
          required: true,
          checked: choices[choiceName(change)] === side,
          onchange: () => take(change, side),
        }),
        element("span", {}, element("span.muted", {}, label), text("span", show(change[side]))),
      );
    return element(
      "fieldset.doubt",
      {},
      element("legend", {}, number > 0 ? `Question ${number}: ${name}` : name),
      element("div.pair", {}, option("Keep what you had", "yours"), option("Take the new one", "file")),
    );
  };
  return element(
    "section.panel.changes",
    {},
    element("h2", {}, "Choose what holds"),
    element("p", {}, "The file, or an option that runexp was started with, now differs from what you confirmed."),
    setup.changes.map(choice),
  );
}
