// These are the actions of the grading screen. A grade counts only once runexp has confirmed it.
import { act, change, go } from "./actions.js";
import { textsOf } from "./card.js";
import { draftID, draftOf, edit, itemsOf, proposalOf, toggled } from "./draft.js";
import { hasSeenAll, hasSettled, mayGrade } from "./look.js";
import { focusOn, kept, quiz, state, update } from "./state.js";

const keysOf = (answers) => answers.map((answer) => answer.key);

// origin is the screen from which one answer was opened, or null while the teacher goes from answer to answer.
export const origin = () => (state.query.has("answer") ? (state.query.get("from") ?? "grade") : null);

export const isAudit = () => state.query.has("audit");

export function goBack(card) {
  state.focus = { id: `answer-${draftID(card)}`, scrolls: true };
  return go(origin());
}

// wanted asks for the next card, unless more says which. What was taken out of a group comes first, and then drafts.
export function wanted(more, { showing, apart } = quiz()) {
  const { question, skipped, beyond, drafts } = quiz();
  const first = [showing, ...apart, ...Object.keys(drafts)];
  return { question, first, skipped, beyond, audit: isAudit(), names: kept.names, ...more };
}

// leave has the next load choose another card.
function leave(changes) {
  Object.assign(quiz(), { showing: "" }, changes);
  state.data.left = true;
}

export const move = (changes) => act("That did not work.", () => leave(changes));

export const moveTo = (question) => move({ question, beyond: false });

export function step(by) {
  const { questions } = state.status;
  const next = questions[questions.findIndex((q) => q.key === quiz().question) + by];
  if (next && !isAudit() && !origin()) {
    moveTo(next.key);
  }
}

export function skip(card) {
  if (hasSettled()) {
    move({ skipped: [...quiz().skipped, ...keysOf(card.answers)] });
  }
}

export function toggleItem(card, id) {
  if (hasSettled()) {
    edit(card, { items: toggled(draftOf(card).items, id).sort((a, b) => a - b) });
  }
}

export function give(card, grade, takesSuggestion = false) {
  if (!mayGrade(takesSuggestion)) {
    return;
  }
  const [own, draft, id, { look }] = [quiz(), draftOf(card), draftID(card), state];
  const isOut = (answer) => textsOf(card).length > 1 && draft.out.includes(answer.text);
  const answers = card.answers.filter((answer) => !isOut(answer));
  const takenOut = textsOf(card)
    .filter(([first]) => isOut(first))
    .map(([first]) => first.key);
  const apart = [...takenOut, ...own.apart.filter((key) => !keysOf(answers).includes(key))];
  act("That grade is not saved.", async () => {
    const { status, next } = await change("grade", {
      answers: answers.map(({ key, version }) => ({ key, version })),
      apart: keysOf(card.answers.filter(isOut)),
      grade,
      items: itemsOf(card, draft.items).map((item) => item.id),
      comment: draft.comment,
      adds: Boolean(card.common),
      seconds: look.seconds(),
      suggested: look.sawSuggestion || Boolean(card.common),
      next: origin() ? null : wanted({}, { showing: "", apart }),
    });
    delete own.drafts[id];
    if (card.common) {
      own.lastCommon = { entry: status.undo.entry, id, draft: { ...draft, score: "" } };
    }
    if (state.look !== look) {
      return; // the teacher has gone to another screen meanwhile
    }
    if (origin()) {
      goBack(card);
      return;
    }
    leave({ apart });
    state.data.next = next;
  });
}

// accept gives what Enter proposes. A score between two steps takes a second Enter.
export function accept(card) {
  const proposal = proposalOf(card);
  if (proposal?.problem) {
    focusOn("score");
    document.getElementById("score").select();
  } else if (proposal?.warning && state.look.warned !== proposal.grade) {
    update(state.look, { warned: proposal.grade });
  } else if (proposal) {
    give(card, proposal.grade, proposal.suggested);
  }
}

// isOneKey reports whether a digit alone gives a grade. It never gives a score, which may go on with another digit or a
// decimal.
export const isOneKey = (card) => !card.scale && card.grades.length <= 9;

// press takes a digit, or the start of a score.
export function press(card, typed) {
  if (state.busy || !hasSeenAll()) {
    return;
  }
  if (!isOneKey(card)) {
    edit(card, { score: typed });
    focusOn("score");
  } else if (card.grades[Number(typed) - 1] !== undefined) {
    give(card, card.grades[Number(typed) - 1]);
  }
}
