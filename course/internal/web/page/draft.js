// A draft is what the teacher has typed or chosen for a card, and has not given yet. It is kept under the key of the
// card's first answer.
import { clamp, numberOf } from "./numbers.js";
import { pointsOf, scoreOf } from "./rubric.js";
import { kept, quiz, update } from "./state.js";

// draftID also fits in an address, after "answer=".
export const draftID = (card) => card.answers[0].key + (card.common ? "&like" : "");

// blankOf has the grade that is saved already. "out" has the texts that are taken out of a group.
const blankOf = ({ own }) => ({ score: "", items: own?.items ?? [], comment: own?.comment ?? "", out: [] });

export const draftOf = (card) => ({ ...blankOf(card), ...quiz().drafts[draftID(card)] });

export const hasDraft = (card) => JSON.stringify(draftOf(card)) !== JSON.stringify(blankOf(card));

export function edit(card, changes) {
  const { drafts } = quiz();
  // Only what differs from the saved grade is kept, so that another tab's changes to the rest show.
  const differs = ([name, value]) => JSON.stringify(value) !== JSON.stringify(blankOf(card)[name]);
  drafts[draftID(card)] = Object.fromEntries(Object.entries({ ...draftOf(card), ...changes }).filter(differs));
  if (!hasDraft(card)) {
    delete drafts[draftID(card)];
  }
  update();
}

export const discard = (card) => edit(card, blankOf(card));

export const toggled = (list, value) => (list.includes(value) ? list.filter((v) => v !== value) : [...list, value]);

export const itemsOf = (card, ids) => (card.rubric ?? []).filter((item) => ids.includes(item.id));

export const suggestionOf = (card) => (kept.suggestions && !card.blind && !card.own ? card.suggestion : null);

// typedGrade has a problem if the text is no grade, and a warning if it lies between two steps of the scale.
function typedGrade({ scale, grades }, typed) {
  const number = numberOf(typed);
  if (!scale) {
    const grade = grades[number - 1];
    return grade ? { label: `Give ${grade}`, grade } : { problem: `Type a number from 1 to ${grades.length}.` };
  }
  if (!(number >= scale.min && number <= scale.max)) {
    return { problem: `Type a score from ${scale.min} to ${scale.max}.` };
  }
  const grade = `${clamp(scale, number)}`;
  const warning = !grades.includes(grade) && `${grade} lies between two steps of ${scale.step}.`;
  return { label: `Give ${grade}`, grade, warning };
}

// proposalOf returns what Enter gives: a typed score, the rubric's, the present grade, or else the suggestion. A grade
// of "" is the rubric's.
export function proposalOf(card) {
  const { scale, own, common } = card;
  const draft = draftOf(card);
  const items = itemsOf(card, draft.items);
  if (draft.score.trim() !== "") {
    const typed = typedGrade(card, draft.score);
    const moves = scale && items.some((item) => item.points !== 0);
    return { ...typed, note: moves ? "This score moves if you change its items’ points later." : null };
  }
  if (scale && own?.byRubric && items.length === 0) {
    return { label: `Save ${scoreOf(card, [])}`, grade: `${scoreOf(card, [])}` };
  }
  // A score of the teacher's own moves with the items that are added or taken away.
  if (scale && own && !own.byRubric && own.items?.length > 0) {
    const grade = `${clamp(scale, Number(own.grade) + pointsOf(items) - pointsOf(itemsOf(card, own.items)))}`;
    return { label: `Save ${grade}`, grade };
  }
  if (scale && (own?.byRubric || items.some((item) => item.points !== 0))) {
    const hasFeedback = card.answers.some((answer) => answer.feedback);
    return {
      label: hasFeedback ? "Score them by the rubric" : `Give ${scoreOf(card, items)} by the rubric`,
      grade: "",
    };
  }
  if (own || common) {
    return { label: `Save ${own?.grade ?? common}`, grade: own?.grade ?? common };
  }
  const suggestion = suggestionOf(card);
  return suggestion && { label: `Accept ${suggestion.grade}`, grade: suggestion.grade, suggested: true };
}
