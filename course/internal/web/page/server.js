// This module talks to runexp.
import { state, update } from "./state.js";

// A Failure has words for a teacher, and may name the control that mends it.
export class Failure extends Error {
  constructor(message, control = "") {
    super(message);
    this.control = control;
  }
}

export class Unreachable extends Failure {
  constructor() {
    super(
      "runexp cannot be reached. Everything that this page has confirmed is saved. " +
        "If you have stopped runexp, start it again, and open the new address that it prints.",
    );
  }
}

export const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

export async function post(address, body, id = "", options = {}) {
  const headers = { "Runexp-Quiz": state.status?.quiz ?? "", "Runexp-Call": id };
  let response, result;
  try {
    response = await fetch(address, { method: "POST", body, headers, ...options });
    result = await response.json();
  } catch {
    throw new Unreachable();
  }
  if (!response.ok) {
    throw new Failure(result.error, result.control);
  }
  return result;
}

// call is for a question, which may be asked twice.
export const call = (name, value = {}) => post(`call/${name}`, JSON.stringify(value));

// send is for a change. It goes on until it has a reply, since the change may have been made although a reply was lost.
// runexp knows it by its id, and makes it once.
export async function send(name, value = {}) {
  const id = crypto.randomUUID();
  for (let tries = 0; ; tries++) {
    try {
      const result = await post(`call/${name}`, JSON.stringify(value), id);
      state.alert = null;
      return result;
    } catch (error) {
      if (!(error instanceof Unreachable)) {
        throw error;
      }
      if (tries > 0) {
        warn("It is not known yet whether that was saved. This page keeps trying.", error);
        await pause(1000);
      }
    }
  }
}

// warn shows a failure under a heading. A fault of the page itself goes to the console.
export function warn(heading, error) {
  const isWorded = error instanceof Failure;
  if (!isWorded) {
    reportError(error);
  }
  const message = isWorded ? error.message : "The page has a fault. Reload it; your grades are saved.";
  update(state, { alert: { heading, message, control: error.control, unreachable: error instanceof Unreachable } });
}

// adopt takes a status, unless the page has a newer one.
export function adopt(status) {
  if (status?.quiz !== state.status?.quiz) {
    Object.assign(state, { status, data: null });
  } else if (status && status.revision >= state.status.revision) {
    state.status = status;
  }
}
