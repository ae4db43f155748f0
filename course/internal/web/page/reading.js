// This form says how a file is read, and lets the teacher correct that.
import { checkbox, element, field, form, select, shorten } from "./dom.js";
import { toggled } from "./draft.js";

const roles = [
  ["answer", "Answers"],
  ["question", "Questions"],
  ["reference", "Reference answers"],
  ["student", "Students"],
  ["grade", "Grades"],
];

const encodings = [
  ["", "UTF-8"],
  ["windows-1252", "Western European (windows-1252)"],
  ["windows-1250", "Central European (windows-1250)"],
  ["windows-1251", "Cyrillic (windows-1251)"],
  ["windows-1256", "Arabic (windows-1256)"],
  ["shift_jis", "Japanese (Shift JIS)"],
  ["gb18030", "Chinese (GB 18030)"],
];

// withOwn adds a value that the command line gave, and that is none of the options.
const withOwn = (options, value) => (options.some(([each]) => each === value) ? options : [...options, [value, value]]);

// readingForm takes what runexp says of the file, the reading as the teacher has it now, and two functions: one for
// another reading, and one that has the file read.
export function readingForm({ used, header, worksheets }, reading, edit, submit) {
  const columns = reading.columns ?? {};
  const names = [...new Set((header ?? []).filter((name) => name.trim() !== ""))];
  // A sheet has either one column of answers, or one for each question.
  const name = (role, chosen) => {
    const rival = { answer: "answers", answers: "answer" }[role];
    const entries = Object.entries({ ...columns, ...(rival && { [rival]: [] }), [role]: chosen });
    edit({ ...reading, columns: Object.fromEntries(entries.filter(([, list]) => list.length > 0)) });
  };
  const roleField = ([role, label]) => {
    const value = columns[role]?.[0] ?? "";
    const found = used?.[role]?.length > 0 && !columns[role] && shorten(used[role].join(", "), 24);
    const open = found ? `${found} (found by runexp)` : "Let runexp find it";
    const options = withOwn([["", open], ...names.map((each) => [each, shorten(each, 36)])], value);
    return field(
      label,
      select(options, value, (each) => name(role, each ? [each] : []), { id: `reading-${role}` }),
    );
  };
  const wide = columns.answers ?? (columns.answer ? [] : (used?.answers ?? []));
  const inOrder = (chosen) => names.filter((each) => chosen.includes(each));
  const wideBox = (each) =>
    checkbox(shorten(each, 60), wide.includes(each), () => name("answers", inOrder(toggled(wide, each))));
  const chosen = (part, options) =>
    select(withOwn(options, reading[part]), reading[part], (value) => edit({ ...reading, [part]: value }), {
      id: `reading-${part}`,
    });
  return form(
    "form.reading",
    submit,
    element(
      "div.row",
      {},
      worksheets?.length > 0
        ? field(
            "Worksheet",
            chosen("worksheet", [["", "Let runexp find it"], ...worksheets.map((each) => [each, each])]),
          )
        : field("Encoding", chosen("encoding", encodings)),
    ),
    element("div.roles", {}, roles.map(roleField)),
    names.length > 0 &&
      element(
        "fieldset",
        {},
        element("legend.muted", {}, "Columns of answers, if a row has all of one student’s"),
        element("div.boxes", {}, names.map(wideBox)),
      ),
    element("p", {}, element("button.again", {}, "Read the file again")),
  );
}
