// A look is the teacher's at one card. It says whether a grade can be meant for that card, and how long it took.
import { repeatTime } from "./keys.js";
import { state, update } from "./state.js";
import { stopwatch } from "./stopwatch.js";

// settle starts the time in which a click or a key must have been meant for what was on the screen before.
function settle(look, name) {
  clearTimeout(look.timers[name]);
  look[name] = false;
  look.timers[name] = setTimeout(() => update(look, { [name]: true }), repeatTime);
}

// follow is told what the screen shows, and what Enter would take from the machine.
export function follow(shown, suggested) {
  if (state.look?.shown !== shown) {
    state.look = { shown, seconds: stopwatch(), timers: {}, suggested, sawEnd: false, sawSuggestion: false };
    settle(state.look, "settled");
    state.look.suggestionSettled = true;
  }
  const { look } = state;
  if (look.suggested !== suggested) {
    look.suggested = suggested;
    settle(look, "suggestionSettled");
  }
  look.sawSuggestion ||= Boolean(suggested);
}

// seesEnd reports whether a group's last text has been in the window.
function seesEnd() {
  const last = document.querySelector(".group li:last-child");
  const bottom = innerHeight - document.querySelector("footer").offsetHeight;
  state.look.sawEnd ||= !last || last.getBoundingClientRect().top + 24 <= bottom;
  return state.look.sawEnd;
}

addEventListener("scroll", () => state.look && seesEnd());

const lookOn = " Look at the rest of these answers first.";

function refuse(more) {
  update(state, { said: { ...state.said, more } });
  return false;
}

// hasSettled says why not, if a key or a click may have been meant for the card before.
export function hasSettled() {
  if (state.busy) {
    return false;
  }
  if (!state.look.settled) {
    settle(state.look, "settled"); // keys that keep coming never get through
    return refuse(state.look.hasScrolled ? lookOn : " The next answer is untouched: it had only just appeared.");
  }
  return true;
}

// mayGrade says why not, if the teacher cannot have seen what the grade would reach.
export function mayGrade(takesSuggestion) {
  const { look } = state;
  if (!hasSettled()) {
    return false;
  }
  if (takesSuggestion && !look.suggestionSettled) {
    return refuse(" The suggestion has just changed. Look at it first.");
  }
  return hasSeenAll();
}

// hasSeenAll moves on through a group that is longer than the window, until its end has been in view.
export function hasSeenAll() {
  if (seesEnd()) {
    return !state.look.hasScrolled || hasSettled();
  }
  state.look.hasScrolled = true;
  scrollBy(0, 0.7 * innerHeight);
  settle(state.look, "settled");
  return refuse(lookOn);
}
