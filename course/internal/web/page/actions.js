// This module keeps the screen in step with the address and with runexp, and makes the teacher's changes one at a time.
import { count } from "./dom.js";
import { adopt, pause, send, Unreachable, warn } from "./server.js";
import { state, update } from "./state.js";

// A screen has the functions load and view, and may have onKey. load gets what it loaded last, or null, and whether
// this tab has changed something since. It may return an address, to go there instead.
export const screens = {};

let loads = 0; // that have begun; only the last counts
let refreshing = false;

function screenFor(wanted) {
  if (wanted === "start" || wanted === "match") {
    return wanted;
  }
  if (!state.status) {
    return "start";
  }
  if (!state.status.confirmed) {
    return "questions";
  }
  return Object.hasOwn(screens, wanted) ? wanted : "grade";
}

// load shows the screen that the address names, with what runexp has now.
export async function load(changed = false) {
  const turn = ++loads;
  const [wanted, search] = location.hash.slice(1).split("?");
  const [screen, query] = [screenFor(wanted), new URLSearchParams(search)];
  if (screen !== state.screen || `${query}` !== `${state.query}`) {
    scrollTo(0, 0);
    update(state, { screen, query, data: null, look: null, focus: state.focus ?? { id: "main" } });
  }
  const revision = state.status?.revision;
  try {
    const data = await screens[screen].load(state.data, changed);
    if (turn === loads && typeof data === "string") {
      history.replaceState(null, "", `#${data}`);
      await load();
    } else if (turn === loads) {
      update(state, { data, revision, alert: state.alert?.ofLoad ? null : state.alert });
    }
  } catch (error) {
    if (turn === loads && !(state.alert?.unreachable && error instanceof Unreachable)) {
      warn("This screen could not be shown.", error);
      state.alert.ofLoad = true;
    }
  }
}

// refresh loads the screen until it has the last status. It rests between loads, so that the machine gets on.
export async function refresh() {
  if (refreshing) {
    return;
  }
  refreshing = true;
  for (let shown; shown !== state.status;) {
    await state.busy;
    shown = state.status;
    const start = performance.now();
    await load();
    await pause(performance.now() - start);
  }
  refreshing = false;
}

// go changes the address. A change that calls it has its screen loaded when it ends.
export function go(address) {
  if (location.hash !== `#${address}`) {
    history.pushState(null, "", `#${address}`);
  }
  return state.busy ? undefined : visit();
}

// visit is for an address that the teacher has chosen.
export function visit() {
  Object.assign(state, { said: null, alert: state.alert?.unreachable ? state.alert : null });
  return load();
}

// act makes one change, and shows its failure under a heading. It does nothing while another is on its way.
export function act(heading, action) {
  if (state.busy) {
    return undefined;
  }
  const { promise, resolve } = Promise.withResolvers();
  loads++; // a load that has begun may be from before the change
  update(state, { busy: promise, alert: null, said: null });
  const run = async () => {
    try {
      await action();
    } catch (error) {
      warn(heading, error);
    }
    await load(true);
    update(state, { busy: null });
    resolve();
  };
  return run();
}

// whenIdle is act for a change that must not be dropped, and that cannot reach another thing than the teacher meant.
export async function whenIdle(heading, action) {
  while (state.busy) {
    await state.busy;
  }
  return act(heading, action);
}

// change sends one to the quiz, and says what it did.
export async function change(name, value, verb = "Saved") {
  const reply = await send(name, value);
  adopt(reply.status);
  if (reply.words !== "") {
    const rescored = reply.rescored > 0 ? ` That changed ${count(reply.rescored, "grade")}.` : "";
    state.said = { words: `${verb} ${reply.words}.${rescored}`, entry: name !== "undo" && reply.status.undo?.entry };
  }
  return reply;
}
