// This module shows an answer so that its spacing, and its differences from another, can be seen.
import { element, text } from "./dom.js";

const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });

// tokensOf returns a text's words, signs and runs of spaces. Marking less than a word would break joined scripts.
const tokensOf = (content) => Array.from(segmenter.segment(content), ({ segment }) => segment);

// commonPlaces returns the places, in own and in other, of their longest common subsequence. Of very long texts, it
// finds only the common start and end.
function commonPlaces(own, other) {
  const mostCells = 1_000_000;
  const shorter = Math.min(own.length, other.length);
  let start = 0;
  while (start < shorter && own[start] === other[start]) {
    start++;
  }
  let end = 0;
  while (start + end < shorter && own.at(-1 - end) === other.at(-1 - end)) {
    end++;
  }
  const a = own.slice(start, own.length - end);
  const b = other.slice(start, other.length - end);
  const middle = a.length * b.length <= mostCells ? longestCommon(a, b) : [];
  return [
    ...Array.from({ length: start }, (_, i) => [i, i]),
    ...middle.map(([i, j]) => [start + i, start + j]),
    ...Array.from({ length: end }, (_, i) => [start + a.length + i, start + b.length + i]),
  ];
}

function longestCommon(a, b) {
  // lengths[i][j] is the length for a from i on, and b from j on.
  const lengths = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      lengths[i][j] = a[i] === b[j] ? lengths[i + 1][j + 1] + 1 : Math.max(lengths[i + 1][j], lengths[i][j + 1]);
    }
  }
  const places = [];
  let [i, j] = [0, 0];
  while (i < a.length && j < b.length) {
    if (a[i] === b[j]) {
      places.push([i++, j++]);
    } else if (lengths[i + 1][j] >= lengths[i][j + 1]) {
      i++;
    } else {
      j++;
    }
  }
  return places;
}

// visible gives each character of white space a sign. The style sheet draws it, so the text stays as it was written.
function visible(token) {
  if (token.trim() !== "") {
    return [token];
  }
  const kinds = { "\t": "tab", "\n": "newline", "\r": "return" };
  return [...token].map((character) => element(`span.${kinds[character] ?? "space"}`, {}, character));
}

// isLayout reports whether a token is indentation, a tab or several spaces.
function isLayout(tokens, i) {
  const startsLine = i === 0 || tokens[i - 1].endsWith("\n");
  return (startsLine && /^[^\S\r\n]/.test(tokens[i])) || /\t| {2}/.test(tokens[i]);
}

// markedParts has a text's tokens, with marks where it differs from another. An empty mark stands where only the other
// has something.
function markedParts(own, other) {
  const parts = [];
  const add = (...more) => {
    for (const part of more) {
      parts.push(typeof part === "string" && typeof parts.at(-1) === "string" ? parts.pop() + part : part);
    }
  };
  let [ownNext, otherNext] = [0, 0];
  const markUpTo = (i, j) => {
    if (i > ownNext) {
      const isBetweenWords = (k) => own[k] === " " && k > ownNext && k < i - 1 && !isLayout(own, k);
      const tokens = own.slice(ownNext, i).map((token, k) => (isBetweenWords(ownNext + k) ? token : visible(token)));
      add(element("mark", {}, tokens));
    } else if (j > otherNext) {
      const words = `Lacks “${other.slice(otherNext, j).join("")}”`;
      add(element("mark.gap", { role: "img", title: words, "aria-label": words }));
    }
  };
  for (const [i, j] of commonPlaces(own, other)) {
    markUpTo(i, j);
    add(...(isLayout(own, i) ? visible(own[i]) : [own[i]]));
    [ownNext, otherNext] = [i + 1, j + 1];
  }
  markUpTo(own.length, other.length);
  return parts;
}

// recent saves comparing long texts again at each key that the teacher types.
const recent = new Map();

// marked shows a text with its indentation, and with its differences from another.
export function marked(name, content, otherContent = content) {
  const pair = JSON.stringify([name, content, otherContent]);
  if (recent.size > 2000) {
    recent.clear();
  }
  if (!recent.has(pair)) {
    recent.set(pair, markedParts(tokensOf(content), tokensOf(otherContent)));
  }
  return text(name, content, recent.get(pair));
}
