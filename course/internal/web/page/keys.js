// This module turns keys into shortcuts on any keyboard, and lets a repeated click or key act once.
import { digitOf, isDigit } from "./numbers.js";
import { kept } from "./state.js";

// repeatTime is how many milliseconds a slip of the finger can take.
export const repeatTime = 400;

export const itemKeys = "asdfghjkl";

const isField = (target) => target.matches("textarea, input:not([type=checkbox], [type=radio], [type=file])");

// letterOf goes by a key's place if the keyboard has another script.
function letterOf({ key, code }) {
  if (/^[ -~]+$/.test(key)) {
    return key.length === 1 ? key.toLowerCase() : key;
  }
  return { BracketLeft: "[", BracketRight: "]" }[code] ?? /^Key(.)$/.exec(code)?.[1].toLowerCase() ?? "";
}

// shortcutOf returns "undo", a digit, a small letter or a sign, a key's name, or "" for a key that is being typed.
export function shortcutOf(event) {
  const { target } = event;
  const letter = letterOf(event);
  // The field of the score takes no letters, so those stay shortcuts there.
  const isTyped = isField(target) && (target.id !== "score" || !/^([a-z[\]]|Enter)$/.test(letter));
  const pressesControl = letter === "Enter" && target.matches("button, a, summary");
  if (isTyped || pressesControl || event.isComposing) {
    return "";
  }
  if ((event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph")) {
    return letter === "z" && !event.shiftKey && !event.altKey && !isField(target) ? "undo" : "";
  }
  if (!kept.shortcuts) {
    return target.id === "score" && letter === "Enter" ? letter : "";
  }
  if (isDigit(event.key)) {
    return `${digitOf(event.key)}`;
  }
  if (event.shiftKey && /^Digit\d$/.test(event.code) && letter !== "[" && letter !== "]") {
    return `${event.code.at(-1)}.5`;
  }
  return letter === "u" ? "undo" : letter;
}

// word follows the letters that are typed outside any field.
const word = { letter: "", time: 0, isTyping: false };

// isPartOfWord reports whether a key belongs to a comment that is being typed with no field for it. Only after a rubric
// item's key can another letter follow at once.
export function isPartOfWord(shortcut, { timeStamp }) {
  const longestPause = 1000;
  const letter = /^([a-z]|undo)$/.test(shortcut) ? shortcut[0] : "";
  const follows = letter !== "" && word.letter !== "" && timeStamp - word.time < repeatTime;
  const isCombination = itemKeys.includes(word.letter) && `${itemKeys}cro`.includes(letter);
  const goesOn = word.isTyping && shortcut !== "" && timeStamp - word.time < longestPause;
  Object.assign(word, { letter, time: timeStamp, isTyping: goesOn || (follows && !isCombination) });
  return word.isTyping;
}

function ignore(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

// ignoreRepeats drops the second click of a double click, and a key that is held or pressed again at once. Keys that
// type or move, and buttons that turn pages, may repeat.
export function ignoreRepeats() {
  const onClick = (event) => {
    if (event.detail > 1 && event.target.closest("button:not(.repeats), a, label.check, summary")) {
      ignore(event);
    }
  };
  let last = {};
  const onKey = (event) => {
    const { target, key, timeStamp } = event;
    const isRepeat = event.repeat || (key === last.key && timeStamp - last.timeStamp < repeatTime);
    last = { key, timeStamp };
    const presses = (key === "Enter" && !target.matches("textarea")) || (key === " " && target.matches("button"));
    const acts = presses || /^([a-z\d]|\d\.5|undo)$/.test(shortcutOf(event));
    if (isRepeat && acts && !target.matches(".repeats")) {
      ignore(event);
    }
  };
  addEventListener("click", onClick, { capture: true });
  addEventListener("keydown", onKey, { capture: true });
}
