// The rubric is a question's reusable comments. With points as the grades, each has points too.
import { button, count, element, field, fill, focusPage, form, key, text } from "./dom.js";

export const itemKeys = "asdfghjkl";

const signed = (points) => (points > 0 ? `+${points}` : `${points}`.replace("-", "−"));

// scoreOf follows the server's rule: items count up from the lowest score if one earns points, and else down.
export function scoreOf(scale, items) {
  const start = items.some((item) => item.points > 0) ? scale.min : scale.max;
  return clamp(scale, start + pointsOf(items));
}

export const pointsOf = (items) => items.reduce((total, item) => total + item.points, 0);

export const clamp = (scale, score) => Number(Math.min(Math.max(score, scale.min), scale.max).toFixed(6));

// rubricPanel takes the ids that are chosen and those that are suggested, and the functions toggle and save.
export function rubricPanel(card, chosen, suggested, actions) {
  const editor = element("div");
  const edit = (item) => {
    const comment = element("input", { value: item.text, dir: "auto", required: true, id: "item-text" });
    const points = element("input", {
      type: "number",
      step: "any",
      value: item.points,
      required: true,
      id: "item-points",
    });
    const save = (changes) => actions.save({ ...item, text: comment.value, points: points.valueAsNumber, ...changes });
    const cancel = () => {
      fill(editor);
      focusPage();
    };
    const editing = form(
      "form.editor",
      save,
      field("Comment", comment),
      card.scale && field("Points, or minus points to deduct", points),
      item.uses > 0 && element("p.muted", {}, `This changes the ${count(item.uses, "answer")} with it.`),
      element(
        "div.row",
        {},
        element("button.primary", {}, "Save item"),
        button("button", cancel, "Cancel"),
        item.id > 0 && button("button.link", () => save({ removed: true }), "Remove"),
      ),
    );
    editing.addEventListener("keydown", (event) => event.key === "Escape" && cancel());
    fill(editor, editing);
    comment.focus();
  };
  const add = () => edit({ id: 0, version: 0, question: card.question, text: "", points: 0 });
  const press = (item) => (event) => {
    if (event.detail > 0) {
      focusPage(); // after a click, Enter should give the grade, and not press the item again
    }
    actions.toggle(item);
  };
  const row = (item, i) =>
    element(
      "li",
      {},
      element(
        "button.item",
        { id: `item-${item.id}`, "aria-pressed": chosen.has(item.id), onclick: press(item) },
        i < itemKeys.length && key(itemKeys[i]),
        element(
          "span.comment",
          {},
          text("span", item.text),
          suggested.includes(item.id) && element("span.tag", {}, "on similar answers"),
        ),
        card.scale && element("b", {}, signed(item.points)),
      ),
      element(
        "button.link",
        { type: "button", id: `edit-${item.id}`, "aria-label": `Edit: ${item.text}`, onclick: () => edit(item) },
        "Edit",
      ),
    );
  const panel = element(
    "section.panel",
    {},
    element("h2", {}, "Rubric"),
    card.rubric
      ? element("ul.items", {}, card.rubric.map(row))
      : element("p.muted", {}, "Write a comment once, and give it to any answer with one key."),
    editor,
    element("button", { type: "button", id: "new-item", onclick: add }, key("r"), "New item"),
  );
  return { panel, add };
}
