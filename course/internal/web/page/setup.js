// The teacher's edits of the setup are kept apart from what runexp has, until they are saved.
import { numberOf } from "./numbers.js";
import { Failure } from "./server.js";
import { quiz, update } from "./state.js";

export const schemes = [
  ["points", "Points"],
  ["correct, incorrect", "Correct or incorrect"],
  ["correct, incorrect, contradictory", "Correct, incorrect or contradictory"],
  ["own", "Classes of my own"],
];

export const schemeOf = (classes) => classes?.join(", ") ?? "points";

// editsOf has a scheme if that was changed, the changed fields by question, and the choices on a file's changes.
export const editsOf = () => quiz().setup ?? { questions: {}, choices: {} };

export const edit = (changes) => update(quiz(), { setup: { ...editsOf(), ...changes } });

export function editQuestion(key, changes) {
  const { questions } = editsOf();
  edit({ questions: { ...questions, [key]: { ...questions[key], ...changes } } });
}

const savedFields = ({ text, references, scale, skipped = false }) => ({ text, references, ...scale, skipped });

// fieldsOf returns a question as the teacher has it now. The scale's numbers may be as they were typed.
export const fieldsOf = (question) => ({ ...savedFields(question), ...editsOf().questions[question.key] });

// dropIdleEdits forgets edits that all say what is saved already.
export function dropIdleEdits(setup) {
  const { scheme, ownScheme, choices } = editsOf();
  const spelled = (fields) => JSON.stringify(Object.values(fields).map((value) => `${value ?? ""}`));
  const isIdle = (question) => spelled(fieldsOf(question)) === spelled(savedFields(question));
  const hasOtherScheme = ownScheme || (scheme !== undefined && scheme !== schemeOf(setup.classes));
  if (!hasOtherScheme && Object.keys(choices).length === 0 && setup.questions.every(isIdle)) {
    quiz().setup = null;
  }
}

// edited returns the setup to send.
export function edited(setup) {
  const { scheme } = editsOf();
  const question = (saved, i) => {
    const { text, references, skipped, ...typed } = fieldsOf(saved);
    const scale = { min: numberOf(typed.min), max: numberOf(typed.max), step: numberOf(typed.step) };
    if (Object.values(scale).some(Number.isNaN)) {
      throw new Failure(`Question ${i + 1}: Lowest, Highest and Step must be numbers.`);
    }
    return { key: saved.key, text, references, skipped, scale };
  };
  const classes = scheme === undefined ? setup.classes : scheme === "points" ? null : scheme.split(",");
  return { version: setup.version, classes, questions: setup.questions.map(question) };
}
