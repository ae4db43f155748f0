// Elements are built here, and text only ever becomes a text node.

// element makes one from "tag.class.class", its properties and its children. A child that is null or false is left out.
export function element(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (key.includes("-") || key === "role" || key === "list") {
      made.setAttribute(key, value);
    } else {
      made[key] = value;
    }
  }
  fill(made, ...children);
  return made;
}

export function fill(parent, ...children) {
  parent.replaceChildren(
    ...children.flat(2).filter((child) => child !== null && child !== undefined && child !== false),
  );
}

// refill is fill for a part that changes while the teacher may be using it. An element that would be the same stays,
// so that it keeps the focus, what was typed in it, and a click that has begun on it. It takes the new onclick, but
// keeps its other handlers, its value and whether it is checked.
export function refill(parent, ...children) {
  mergeChildren(parent, element("div", {}, ...children));
}

function mergeChildren(parent, fresh) {
  const shown = [...parent.childNodes];
  const wanted = [...fresh.childNodes];
  for (const [i, node] of wanted.entries()) {
    const old = shown[i];
    if (!old) {
      parent.append(node);
    } else if (identity(old) !== identity(node)) {
      old.replaceWith(node);
    } else if (old instanceof Element) {
      old.onclick = node.onclick;
      mergeChildren(old, node);
    }
  }
  for (const extra of shown.slice(wanted.length)) {
    extra.remove();
  }
}

// identity includes a button's words, so that a click that began on "Accept 1" cannot end on "Accept 2".
function identity(node) {
  const attributes = [...(node.attributes ?? [])].map(({ name, value }) => [name, value]);
  const words = node instanceof HTMLButtonElement ? node.textContent : node.nodeValue;
  return JSON.stringify([node.nodeName, attributes, words]);
}

// text shows what a person wrote, in the direction of its own script.
export const text = (name, content) => element(`${name}.written`, { dir: "auto" }, content);

// focusPage takes the focus from any control, so that keys are shortcuts again.
export const focusPage = () => document.querySelector("main").focus({ preventScroll: true });

export const key = (name) => element("kbd", { "aria-hidden": "true" }, name);

export const button = (name, onclick, ...children) => element(name, { type: "button", onclick }, ...children);

export const field = (label, control) => element("label.field", {}, element("span", {}, label), control);

export function checkbox(label, checked, onchange) {
  const box = element("input", { type: "checkbox", checked, onchange: () => onchange(box.checked) });
  return element("label.check", {}, box, label);
}

// select takes its options as pairs of a value and a label.
export function select(options, value, onchange = () => {}) {
  const made = element(
    "select",
    {},
    options.map(([each, label]) => element("option", { value: each }, label)),
  );
  made.value = value;
  made.onchange = () => onchange(made.value);
  return made;
}

export function form(name, onsubmit, ...children) {
  const submit = (event) => {
    event.preventDefault();
    onsubmit();
  };
  return element(name, { onsubmit: submit }, ...children);
}

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export const percent = (share) => `${Math.round(100 * share)}%`;

export const shorten = (words, most) => ([...words].length > most ? [...words].slice(0, most).join("") + "…" : words);

// bar shows some amounts side by side. Each is a pair of a class and an amount. The text beside it says the same.
export function bar(total, ...parts) {
  const pieces = parts.map(([name, amount]) => {
    const piece = element(`span.${name}`);
    piece.style.width = `${(100 * amount) / Math.max(total, 1)}%`;
    return piece;
  });
  return element("div.bar", { "aria-hidden": "true" }, pieces);
}
