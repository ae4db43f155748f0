// A screen describes its elements with these functions, and Preact changes the page to match. An element that stays
// keeps its focus and its caret. Text only ever becomes a text node.
import { h, render } from "./preact/preact-10.29.8.js";

// element describes one by "tag.class.class", its properties and its children. A child may be false, null or a list.
export function element(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  return h(tag, classes.length > 0 ? { class: classes.join(" "), ...properties } : properties, ...children);
}

export const draw = (children) => render(children, document.getElementById("page"));

// directionOf goes by most of a text's letters, where a browser goes by the first.
function directionOf(content) {
  const letters = (content ?? "").slice(0, 2000).match(/\p{L}/gu) ?? [];
  const isRightToLeft = (letter) => /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u.test(letter);
  return 2 * letters.filter(isRightToLeft).length > letters.length ? "rtl" : "ltr";
}

// text shows what a person wrote. Its parts are the same text with marks.
export const text = (name, content, parts = content) =>
  element(`${name}.written`, { dir: directionOf(content) }, parts);

export const key = (name) => element("kbd", { "aria-hidden": "true" }, name);

export const button = (name, onclick, ...children) => element(name, { type: "button", onclick }, ...children);

export const field = (label, control) => element("label.field", {}, element("span", {}, label), control);

// input is a field of text, or a textarea. It tells of each key, so that nothing typed is only in the element.
export function input(name, value, onvalue, properties = {}) {
  const oninput = (event) => onvalue(event.target.value);
  return element(name, { value, oninput, dir: directionOf(value), autocomplete: "off", ...properties });
}

export function checkbox(label, checked, onvalue, properties = {}) {
  const onchange = (event) => onvalue(event.target.checked);
  return element("label.check", {}, element("input", { type: "checkbox", checked, onchange, ...properties }), label);
}

// select takes its options as pairs of a value and a label.
export function select(options, value, onvalue, properties = {}) {
  return element(
    "select",
    { value, onchange: (event) => onvalue(event.target.value), ...properties },
    options.map(([each, label]) => element("option", { value: each }, label)),
  );
}

export function form(name, onsubmit, ...children) {
  const submit = (event) => {
    event.preventDefault();
    onsubmit();
  };
  return element(name, { onsubmit: submit }, ...children);
}

export function table(headings, rows) {
  const heading = ([name, label]) => (label ? element(name, { scope: "col" }, label) : element("td"));
  return element(
    "table",
    {},
    element("thead", {}, element("tr", {}, headings.filter(Boolean).map(heading))),
    element("tbody", {}, rows),
  );
}

// pager turns the pages of a list.
export function pager({ page, pages }, turn) {
  const turner = (label, to) =>
    element("button.repeats", { type: "button", onclick: () => turn(to), disabled: to < 0 || to >= pages }, label);
  return (
    pages > 1 &&
    element(
      "div.row.pager",
      {},
      turner("Previous", page - 1),
      element("p", {}, `Page ${page + 1} of ${pages}`),
      turner("Next", page + 1),
    )
  );
}

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export const percent = (share) => `${Math.round(100 * share)}%`;

export const shorten = (words, most) => ([...words].length > most ? [...words].slice(0, most).join("") + "…" : words);

// bar shows some amounts side by side. Each is a pair of a class and an amount. The text beside it says the same.
export function bar(total, ...parts) {
  const piece = ([name, amount]) => element(`span.${name}`, { style: { width: `${(100 * amount) / (total || 1)}%` } });
  return element("div.bar", { "aria-hidden": "true" }, parts.map(piece));
}
