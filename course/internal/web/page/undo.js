// An undo takes back the last thing done in the quiz. What was typed for it becomes a draft again.
import { act, change } from "./actions.js";
import { focusOn, quiz, state } from "./state.js";

function restoreGrade(number, [record], [replaced]) {
  const own = quiz();
  const typed = ({ items = [], comment = "" }) => ({ items, comment });
  if (own.lastCommon?.entry === number) {
    own.drafts[own.lastCommon.id] = own.lastCommon.draft;
    return;
  }
  if (JSON.stringify(typed(record)) !== JSON.stringify(typed(replaced))) {
    own.drafts[record.answer] = typed(record);
  }
  const hasGrade = replaced.class || replaced.by_rubric || replaced.base !== undefined;
  if (!hasGrade) {
    const skipped = own.skipped.filter((key) => key !== record.answer);
    Object.assign(own, { showing: record.answer, skipped, returning: true });
  }
}

function restoreItem(item, replaced) {
  if (!item.removed) {
    quiz().editors[item.question] ??= { id: replaced.removed ? 0 : item.id, text: item.text, points: `${item.points}` };
  }
}

function restoreSetup({ classes, questions }) {
  const edits = ({ scale, references, text, skipped = false }) => ({ ...scale, references, text, skipped });
  quiz().setup ??= {
    scheme: classes?.join(", ") ?? "points",
    questions: Object.fromEntries(Object.entries(questions).map(([key, question]) => [key, edits(question)])),
    choices: {},
  };
}

export function undo() {
  const last = state.status?.undo;
  if (!last || state.screen === "start" || state.screen === "match") {
    return;
  }
  act("Nothing was undone.", async () => {
    const { entry, replaced } = await change("undo", last, "Took back");
    if (entry.grades) {
      restoreGrade(last.entry, entry.grades, replaced.grades);
    } else if (entry.item) {
      restoreItem(entry.item, replaced.item);
    } else if (entry.setup) {
      restoreSetup(entry.setup);
    }
    focusOn();
  });
}
