// The rubric is a question's reusable comments. With points as the grades, each has points too.
import { act, change } from "./actions.js";
import { button, count, element, field, form, input, key, select, text } from "./dom.js";
import { draftOf, edit, suggestionOf } from "./draft.js";
import { itemKeys } from "./keys.js";
import { clamp, numberOf } from "./numbers.js";
import { Failure } from "./server.js";
import { focusOn, quiz, state, update } from "./state.js";

const signed = (points) => (points > 0 ? `+${points}` : `${points}`.replace("-", "−"));

export const pointsOf = (items) => items.reduce((total, item) => total + item.points, 0);

// scoreOf only shows the score beforehand. runexp works out the one that counts.
export const scoreOf = ({ scale, countsUp }, items) =>
  clamp(scale, (countsUp ? scale.min : scale.max) + pointsOf(items));

function openEditor(card, item) {
  quiz().editors[card.question] = item;
  focusOn("item-text");
}

// addItem goes back to an item that is being written.
export const addItem = (card) => openEditor(card, quiz().editors[card.question] ?? { id: 0, text: "", points: "" });

export function closeEditor(card) {
  delete quiz().editors[card.question];
  focusOn();
}

const pointsIn = (editor) => (editor.points.trim() === "" ? 0 : numberOf(editor.points));

// isIdle reports whether an item's points lead away from the scale, so that they do nothing alone.
const isIdle = (card, points) => points !== 0 && scoreOf(card, [{ points }]) === scoreOf(card, []);

// needsSecondLook is true for a new item whose sign is probably a slip: it is idle, and so would be all the others.
const needsSecondLook = (card, editor) =>
  card.scale &&
  editor.id === 0 &&
  isIdle(card, pointsIn(editor)) &&
  (card.rubric ?? []).every((item) => item.points === 0 || isIdle(card, item.points));

function saveItem(card, editor, saved, removed) {
  if (needsSecondLook(card, editor) && editor.warned !== editor.points) {
    update(editor, { warned: editor.points });
    return;
  }
  act("That item is not saved.", async () => {
    const points = removed ? saved.points : pointsIn(editor);
    if (Number.isNaN(points)) {
      focusOn("item-points");
      throw new Failure("Its points must be a number, such as 2 or -0.5.");
    }
    const item = {
      id: saved?.id ?? 0,
      question: card.question,
      text: removed ? saved.text : editor.text,
      points,
      removed,
    };
    const version = saved ? (editor.version ?? saved.version) : 0;
    delete editor.version; // after a refusal, the teacher has seen the other tab's
    const { entry } = await change("item", { ...item, version });
    if (!saved && card.answers) {
      edit(card, { items: [...draftOf(card).items, entry.item.id] });
    }
    closeEditor(card);
  });
}

const countUp = (card, up) => act("Not saved.", () => change("counts-up", { question: card.question, up }));

// outcome says what an item does alone, and offers the other direction if that is nothing.
function outcome(card, points) {
  const score = scoreOf(card, [{ points }]);
  const other = card.countsUp ? `Count down from ${card.scale.max}` : `Count up from ${card.scale.min}`;
  const why = card.countsUp
    ? `Points count up from ${card.scale.min}, so this only takes back earned points.`
    : `Points count down from ${card.scale.max}, so this only gives back lost points. To deduct, type -${points}.`;
  return element(
    isIdle(card, points) ? "p.notice.outcome" : "p.muted.outcome",
    {},
    `An answer with only this item gets ${score}. `,
    isIdle(card, points) && [why, " ", button("button.link", () => countUp(card, !card.countsUp), other)],
  );
}

function editorPart(card, editor) {
  const saved = card.rubric?.find((item) => item.id === editor.id);
  const typed = (name, properties) =>
    input("input", editor[name], (value) => update(editor, { [name]: value }), { id: `item-${name}`, ...properties });
  const points = pointsIn(editor);
  return form(
    "form.editor",
    () => saveItem(card, editor, saved, false),
    field("Comment", typed("text", { required: true })),
    card.scale &&
      field("Points", typed("points", { size: 6, placeholder: card.countsUp ? "such as 1" : "such as -1" })),
    card.scale && Boolean(points) && outcome(card, points),
    saved?.uses > 0 && element("p.muted", {}, `This changes the ${count(saved.uses, "answer")} with it.`),
    element(
      "div.row",
      {},
      element(
        "button.primary",
        {},
        needsSecondLook(card, editor) && editor.warned === editor.points ? "Save it anyway" : "Save item",
      ),
      button("button", () => closeEditor(card), "Cancel"),
      saved && button("button.link.remove", () => saveItem(card, editor, saved, true), "Remove"),
    ),
  );
}

function direction(card) {
  const options = [
    ["down", `Count down from ${card.scale.max}`],
    ["up", `Count up from ${card.scale.min}`],
  ];
  const properties = { id: "direction", "aria-label": "How points count" };
  return select(options, card.countsUp ? "up" : "down", (way) => countUp(card, way === "up"), properties);
}

// rubricPanel takes the function that gives an item or takes it back, unless there is no answer.
export function rubricPanel(card, toggle) {
  const editor = quiz().editors[card.question];
  const chosen = toggle ? draftOf(card).items : [];
  const suggested = suggestionOf(card)?.items ?? [];
  const press = (item) => (event) => {
    if (event.detail > 0) {
      state.focus = { id: "main" }; // after a click, Enter should give the grade, and not press the item again
    }
    toggle(card, item.id);
  };
  const reopen = ({ id, text, points, version }) => openEditor(card, { id, text, points: `${points}`, version });
  const row = (item, i) =>
    element(
      "li",
      { key: item.id },
      element(
        toggle ? "button.item" : "div.item",
        toggle ? { type: "button", "aria-pressed": chosen.includes(item.id), onclick: press(item) } : {},
        toggle && i < itemKeys.length && key(itemKeys[i]),
        element(
          "span.comment",
          {},
          text("span", item.text),
          suggested.includes(item.id) && element("span.tag", {}, "on similar answers"),
        ),
        card.scale && element("b", {}, signed(item.points)),
      ),
      element(
        "button.link.edit",
        { type: "button", "aria-label": `Edit: ${item.text}`, disabled: Boolean(editor), onclick: () => reopen(item) },
        "Edit",
      ),
    );
  return element(
    "section.panel.rubric",
    {},
    element("div.spread", {}, element("h2", {}, "Rubric"), card.scale && direction(card)),
    card.rubric
      ? element("ul.items", {}, card.rubric.map(row))
      : element("p.muted", {}, "Write a comment once, and give it to any answer with one key."),
    editor
      ? editorPart(card, editor)
      : element("button", { type: "button", id: "new-item", onclick: () => addItem(card) }, key("r"), "New item"),
  );
}
