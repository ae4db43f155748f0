// The page is drawn from the state alone. Whatever changes it calls update, and only focusOn moves the focus.

// state has what runexp has said, and what the page is doing. A reload gets it anew.
export const state = {
  status: null,
  screen: "",
  query: new URLSearchParams(),
  data: null, // what the screen has loaded
  busy: null, // the promise of a change that is on its way
  alert: null, // { heading, message, control }
  said: null, // { words, entry }, of the last change
  look: null, // at the card on the grading screen
  focus: null, // { id, scrolls }, until that element has been drawn
};

// kept has what the teacher has typed or chosen, and runexp has not got. It lasts as long as the browser's tab.
export const kept = {
  names: false,
  suggestions: true,
  shortcuts: true,
  upload: null,
  match: null,
  quizzes: {},
  ...JSON.parse(sessionStorage.getItem("kept")),
};

// quiz returns what is kept for the open one.
export function quiz() {
  kept.quizzes[state.status.id] ??= {
    question: "",
    showing: "",
    skipped: [],
    apart: [],
    beyond: false,
    drafts: {},
    editors: {},
    setup: null,
    reading: null,
    gradebook: null,
    review: { question: null, by: "", grade: "", search: "", page: 0 },
    students: { search: "", page: 0, open: [] },
    dismissed: [],
  };
  return kept.quizzes[state.status.id];
}

// update changes the state, or a part of what is kept, and draws the page.
export function update(part = state, changes = {}) {
  Object.assign(part, changes);
  dispatchEvent(new Event("update"));
  sessionStorage.setItem("kept", JSON.stringify(kept));
}

// focusOn takes an element's id. With none, keys are shortcuts again.
export const focusOn = (id = "main") => update(state, { focus: { id, scrolls: id !== "main" } });
