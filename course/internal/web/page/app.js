// This module starts the page, and draws it whenever its state changes.
import { go, load, refresh, screens, visit } from "./actions.js";
import { draw, element } from "./dom.js";
import { exportScreen } from "./export.js";
import { alertBar, footer, header } from "./frame.js";
import { gradeScreen } from "./grade.js";
import { ignoreRepeats, isPartOfWord, shortcutOf } from "./keys.js";
import { matchScreen } from "./match.js";
import { progressScreen } from "./progress.js";
import { questionsScreen } from "./questions.js";
import { reviewScreen } from "./review.js";
import { adopt, call, pause, post, warn } from "./server.js";
import { startScreen } from "./start.js";
import { kept, quiz, state, update } from "./state.js";
import { studentsScreen } from "./students.js";
import { undo } from "./undo.js";

Object.assign(screens, {
  start: startScreen,
  match: matchScreen,
  questions: questionsScreen,
  grade: gradeScreen,
  progress: progressScreen,
  review: reviewScreen,
  students: studentsScreen,
  export: exportScreen,
});

function drawPage() {
  const { screen, data, busy, revision } = state;
  const properties = { key: screen, "data-ready": screen, "data-revision": revision };
  draw(
    element(
      kept.shortcuts ? "div" : "div.keyless",
      {},
      header(),
      alertBar(),
      element(
        "main",
        { id: "main", tabIndex: -1, "aria-busy": Boolean(busy) },
        data && element(`div.${screen}`, properties, screens[screen].view(data)),
      ),
      footer(),
    ),
  );
  document.title = `${screens[screen]?.title ?? "Grading"} · runexp`;
  if (state.focus && data) {
    const { id, scrolls } = state.focus;
    state.focus = null;
    const wanted = document.getElementById(id);
    (wanted ?? document.getElementById("main")).focus({ preventScroll: !(wanted && scrolls) });
  }
}

function onKey(event) {
  if (!state.data) {
    return;
  }
  const shortcut = shortcutOf(event);
  if (isPartOfWord(shortcut, event)) {
    event.preventDefault();
    const advice = state.screen === "grade" ? "To write a comment, press c first." : "Click a field to type in it.";
    update(state, { said: { ...state.said, more: ` Keys do nothing while you type words. ${advice}` } });
    return;
  }
  const action = shortcut === "undo" ? undo : screens[state.screen].onKey?.(shortcut, event);
  if (action) {
    event.preventDefault();
    action();
  }
}

// follow asks for each new status. A hidden tab does not, since a browser has few connections to one server.
async function follow() {
  for (let wait = 50; ; await pause(wait)) {
    const known = state.status;
    if (!known || document.hidden) {
      continue;
    }
    try {
      // While runexp seems lost, it must answer at once.
      const status = await call("status", state.alert?.unreachable ? -1 : known.revision);
      wait = 50;
      await state.busy; // which may be the opening of another quiz
      if (state.alert?.unreachable) {
        state.alert = null;
      }
      if (state.status?.quiz === known.quiz) {
        take(status);
      }
    } catch (error) {
      wait = 2000;
      if (!state.busy) {
        warn("Nothing can be saved now.", error);
      }
    }
  }
}

function take(status) {
  const isAnother = status?.id !== state.status.id;
  adopt(status);
  if (isAnother) {
    go(status && state.screen !== "start" ? "questions" : "start");
    state.said = { words: status ? `Another tab has opened ${status.name}.` : "Another tab has closed the quiz." };
  }
  update();
  refresh();
}

// handOver leaves what is unsaved with runexp, for a new tab, in case this one is being closed.
function handOver() {
  if (state.status) {
    const { drafts, editors, setup } = quiz();
    const options = { keepalive: true };
    post("call/keep-drafts", JSON.stringify({ drafts, editors, setup }), "", options).catch(() => {}); // nobody is there
  }
}

ignoreRepeats();
addEventListener("update", drawPage);
addEventListener("hashchange", visit);
addEventListener("keydown", onKey);
addEventListener("pagehide", handOver);
document.addEventListener("visibilitychange", () => document.hidden && handOver());
try {
  adopt(await call("status", -1));
  if (state.status && !kept.quizzes[state.status.id]) {
    Object.assign(quiz(), await call("drafts"));
  }
  if (await call("matches")) {
    history.replaceState(null, "", "#match");
  }
} catch (error) {
  warn("This page could not be shown.", error);
}
await load();
follow();
