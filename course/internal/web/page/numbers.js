// This module reads numbers as any keyboard types them.

export const isDigit = (character) => /^\p{Nd}$/u.test(character);

// digitOf relies on Unicode's having each script's digits in a run from 0 to 9.
export function digitOf(character) {
  const code = character.codePointAt(0);
  let zero = code;
  while (isDigit(String.fromCodePoint(zero - 1))) {
    zero--;
  }
  return (code - zero) % 10;
}

// numberOf returns NaN for a text that is no number. A comma is a decimal comma.
export function numberOf(typed) {
  const plain = `${typed}`
    .trim()
    .replace(/\p{Nd}/gu, digitOf)
    .replace(/[,٫]/, ".")
    .replace(/[−–]/, "-");
  return /^[-+]?(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : Number.NaN;
}

// clamp keeps a score within a scale, and hides binary rounding.
export const clamp = (scale, score) => Number(Math.min(Math.max(score, scale.min), scale.max).toFixed(6));
