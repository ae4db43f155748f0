// The grading screen shows one card at a time: an answer, or a group of them.
import { load } from "./actions.js";
import { answerPart, questionPart, suggestionPart } from "./card.js";
import { button, checkbox, element, field, input, key } from "./dom.js";
import { discard, draftOf, edit, hasDraft, proposalOf, suggestionOf } from "./draft.js";
import { accept, give, goBack, isAudit, isOneKey, origin, press, skip, step, toggleItem, wanted } from "./grading.js";
import { itemKeys } from "./keys.js";
import { follow } from "./look.js";
import { addItem, closeEditor, rubricPanel } from "./rubric.js";
import { call } from "./server.js";
import { focusOn, kept, quiz, state, update } from "./state.js";
import { ending, onwardOf, topPart } from "./tally.js";

// identityOf changes whenever a grade would reach other answers, or replace another grade.
const identityOf = (card) => JSON.stringify([card.question, card.answers?.map((a) => [a.key, a.version])]);

const ask = (more) => call("card", wanted(more));

// loadCard leaves an answer on the screen until the teacher has done with it. If another tab has graded it, the card
// stays as it was seen, so that a grade for it is refused.
async function loadCard(previous, changed) {
  const own = quiz();
  if (origin()) {
    return keepSeen(previous, await ask({ answer: state.query.get("answer"), like: state.query.has("like") }), changed);
  }
  if (own.returning && !isAudit() && !state.status.sample) {
    const undone = await ask({ answer: own.showing, resumes: true });
    return undone.blind || undone.own ? ask() : undone;
  }
  if (previous?.next) {
    return previous.next;
  }
  if (!previous?.answers || previous.left || own.returning) {
    return ask();
  }
  const card = await ask({ answer: previous.answers[0].key, resumes: true });
  const hasLeftAudit = isAudit() && !card.blind && !card.own;
  return hasLeftAudit ? ask() : keepSeen(previous, card, changed);
}

function keepSeen(previous, card, changed) {
  const isSeen = previous?.answers && !changed && previous.question === card.question;
  return isSeen && identityOf(previous) !== identityOf(card) ? previous : card;
}

async function loadScreen(previous, changed) {
  if (isAudit() && !state.status.audit) {
    return "progress";
  }
  if (state.query.has("question")) {
    Object.assign(quiz(), { question: state.query.get("question"), showing: "", beyond: false });
    return "grade";
  }
  return loadCard(previous, changed);
}

// arrive is told of each card that is drawn.
function arrive(card) {
  const isNew = state.look?.shown !== identityOf(card);
  follow(identityOf(card), card.answers && suggestionOf(card)?.grade);
  if (!isNew) {
    return;
  }
  quiz().returning = false;
  if (!origin() && !isAudit() && card.question) {
    Object.assign(quiz(), { question: card.question, showing: card.answers?.[0].key ?? "" });
  }
  if (!document.activeElement.matches("#chooser, .editor *")) {
    scrollTo(0, 0);
    state.focus = { id: "main" };
  }
}

// buttonsOf returns all grades or, of a long scale, its ends and the round ones between.
function buttonsOf({ grades, scale }) {
  const most = 21;
  const isEnd = (i) => i === 0 || i === grades.length - 1;
  let shown = grades;
  for (let i = 0; scale && shown.length > most; i++) {
    const unit = [1, 2, 5][i % 3] * 10 ** (Math.floor(i / 3) - 3);
    shown = grades.filter((grade, place) => isEnd(place) || Number.isInteger(Number((grade / unit).toFixed(6))));
  }
  return shown;
}

function choices(card) {
  const present = card.own?.grade ?? card.common;
  const choice = (grade, i) =>
    element(
      grade === present ? "button.choice.own" : "button.choice",
      { key: grade, type: "button", onclick: () => give(card, grade) },
      element("bdi", {}, grade),
      !card.scale && key(`${i + 1}`),
    );
  return element("div.choices", { role: "group", "aria-label": "Your grade" }, buttonsOf(card).map(choice));
}

function scorePart(card) {
  const { scale } = card;
  const oneKey = isOneKey(card);
  const proposal = proposalOf(card);
  const isWarned = proposal?.warning && state.look.warned === proposal.grade;
  const hint = proposal?.note ?? (oneKey ? "Press a digit to give that grade." : "Type a grade, and press Enter.");
  const remark =
    proposal?.problem ?? (isWarned ? `${proposal.warning} Press Enter again to give it.` : proposal?.warning);
  const label = scale ? `Score, ${scale.min} to ${scale.max}` : "Its number";
  const properties = { id: "score", inputMode: "decimal", size: 6, "aria-describedby": "remark" };
  return element(
    "div.row.giving",
    {},
    !oneKey &&
      field(
        label,
        input("input", draftOf(card).score, (score) => edit(card, { score }), properties),
      ),
    element(
      "div.accept",
      {},
      proposal?.label &&
        button("button.primary", () => accept(card), `${proposal.label}${isWarned ? " anyway" : ""}`, key("Enter")),
    ),
    element(remark ? "p.remark" : "p.muted.hint", { id: "remark", role: "status" }, remark || hint),
  );
}

function controls(card) {
  const comment = input("input", draftOf(card).comment, (typed) => edit(card, { comment: typed }), { id: "comment" });
  const replaces = Boolean(card.own?.comment) && card.own.comment !== draftOf(card).comment;
  const dropDraft = () => {
    discard(card);
    focusOn();
  };
  return element(
    "div.controls",
    {},
    choices(card),
    scorePart(card),
    element(
      "div.row",
      {},
      field([card.common ? "Comment, added to what each has " : "Comment for the student ", key("c")], comment),
      !origin() && !isAudit() && button("button.skip", () => skip(card), key("n"), "Skip"),
      origin() && button("button.back", () => goBack(card), "Back"),
    ),
    hasDraft(card) &&
      element(
        "p.muted.unsaved",
        {},
        "Not saved until you give a grade. ",
        replaces && ["It replaces the comment “", element("bdi", {}, card.own.comment), "”. "],
        button("button.link", dropDraft, "Discard"),
      ),
  );
}

function options() {
  const option = (label, name) =>
    checkbox(label, kept[name], (checked) => {
      update(kept, { [name]: checked });
      load();
    });
  return element(
    "fieldset.options",
    {},
    element("legend.muted", {}, "Options"),
    !state.status.sample && !isAudit() && option("Suggestions", "suggestions"),
    option("Students’ names", "names"),
    option("Single-key shortcuts", "shortcuts"),
  );
}

function view(card) {
  arrive(card);
  const { answers } = card;
  const suggests = answers && kept.suggestions && !card.blind && !card.own && !card.common;
  const { settled, suggestionSettled } = state.look;
  const shown = {
    "aria-live": "polite",
    "data-key": answers?.[0].key ?? "",
    "data-seen": settled && suggestionSettled,
  };
  return [
    topPart(card),
    element(
      "div.columns",
      {},
      element(
        "div",
        {},
        card.question !== "" && questionPart(card),
        element("div", shown, answers ? answerPart(card) : ending(card)),
        answers && controls(card),
        suggests && suggestionPart(answers[0], card.suggestion, state.status.machine),
      ),
      element("div.side", {}, card.question !== "" && rubricPanel(card, answers && toggleItem), options()),
    ),
  ];
}

// onKey returns what a key does, if anything.
function onKey(shortcut, { key: name, target, isComposing }) {
  const card = state.data;
  if (!isComposing && name === "Escape") {
    return target.closest(".editor") ? () => closeEditor(card) : () => focusOn();
  }
  if (!isComposing && name === "Enter" && target.id === "comment") {
    return () => focusOn();
  }
  const always = { "[": () => step(-1), "]": () => step(1), r: card.question !== "" && (() => addItem(card)) };
  if (!card.answers) {
    return { ...always, Enter: onwardOf(card).action }[shortcut];
  }
  if (/^\d/.test(shortcut) || (card.scale && /^[-.,]$/.test(shortcut))) {
    return () => press(card, shortcut);
  }
  const item = shortcut.length === 1 && card.rubric?.[itemKeys.indexOf(shortcut)];
  if (item) {
    return () => toggleItem(card, item.id);
  }
  return {
    ...always,
    Enter: () => accept(card),
    n: !origin() && !isAudit() && (() => skip(card)),
    c: () => focusOn("comment"),
    o: () => focusOn("score"),
    x: () => focusOn("text-0"),
  }[shortcut];
}

export const gradeScreen = { title: "Grade", load: loadScreen, view, onKey };
