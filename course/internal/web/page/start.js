// The first screen asks for a file, and lists the teacher's quizzes.
import { act, go, load as reload } from "./actions.js";
import { button, count, element, shorten, table, text } from "./dom.js";
import { readingForm } from "./reading.js";
import { adopt, call, Failure, post, send } from "./server.js";
import { focusOn, kept, state, update } from "./state.js";

// open has runexp read a sheet, and goes to a screen unless the teacher must first say which quiz it is.
export async function open(how, screen) {
  const status = await send("open", how);
  if (status) {
    adopt(status);
    kept.upload = null;
  }
  if (how.upload && status?.confirmed) {
    state.said = {
      words: `This file is of a quiz that you have begun, which goes on with ${count(status.total.hand, "grade")}.`,
    };
  }
  go(status ? screen : "match");
}

// readUpload keeps a failure with the file's name, so that it stands beside the form that mends it.
function readUpload(name, file, reading) {
  return act("That file could not be read.", async () => {
    update(kept, { upload: { name, reading, failure: null } });
    try {
      if (file) {
        await post(`upload?name=${encodeURIComponent(name)}`, file);
      }
      await open({ upload: true, reading }, "questions");
    } catch (error) {
      if (!(error instanceof Failure)) {
        throw error;
      }
      kept.upload.failure = { message: error.message, control: error.control };
      state.focus = { id: "failure", scrolls: true };
    }
  });
}

function failurePart(form) {
  const { name, failure } = kept.upload;
  const reading = kept.upload.reading ?? form?.given;
  const edit = (changed) => {
    update(kept.upload, { reading: changed });
    reload();
  };
  const canBeMended = form && ["columns", "encoding", "worksheet"].includes(failure.control);
  return element(
    "section.panel.failure",
    { id: "failure", tabIndex: -1 },
    element("h2", {}, "That file could not be read"),
    element("p", { role: "alert" }, failure.message),
    canBeMended && [
      element("h3", {}, "How the file is read"),
      readingForm(form, reading, edit, () => readUpload(name, null, reading)),
    ],
  );
}

function dropPart() {
  const take = (file) => file && readUpload(file.name, file, null);
  const onchange = ({ target }) => {
    take(target.files[0]);
    target.value = ""; // so that the same file can be chosen again, once it is mended
  };
  const ondrop = (event) => {
    event.preventDefault();
    take(event.dataTransfer.files[0]);
  };
  const isReading = state.busy && kept.upload && !kept.upload.failure;
  return element(
    "div.drop",
    { ondragover: (event) => event.preventDefault(), ondrop },
    element("label", { htmlFor: "picker" }, "Drop your quiz’s answers here, or choose the file"),
    element("input", { type: "file", id: "picker", onchange }),
    element(
      "p.muted",
      { role: "status" },
      isReading
        ? "Reading the file…"
        : "An export from Moodle, Canvas, Blackboard, Brightspace, Gradescope, Google Forms or " +
            "Microsoft Forms, or any spreadsheet with a row for each answer.",
    ),
  );
}

const dateOf = (time) =>
  new Date(time).getFullYear() > 1
    ? new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })
    : "";

function tidy(name, quiz, words) {
  return act("That did not work.", async () => {
    await send(name, quiz.id);
    adopt(await call("status", -1));
    if (name === "remove") {
      delete kept.quizzes[quiz.id]; // another quiz may get its id
    }
    Object.assign(state, { said: { words }, deleting: null });
    focusOn();
  });
}

function quizTable(quizzes, nameOf, controlsOf) {
  const row = (quiz) =>
    element(
      "tr",
      { key: quiz.id },
      element(
        "td.wide",
        {},
        nameOf(quiz),
        quiz.damaged && element("span.tag.flag", {}, "damaged"),
        Boolean(quiz.firstQuestion) && text("p.muted", shorten(quiz.firstQuestion, 70)),
      ),
      element("td.number", {}, `${quiz.grades}`, quiz.answers > 0 && ` of ${quiz.answers}`),
      element("td.date", {}, dateOf(quiz.changed)),
      element("td.tidy", {}, controlsOf(quiz)),
    );
  return table(
    [
      ["th", "Quiz"],
      ["th.number", "Graded by you"],
      ["th", "Last change"],
      ["th", "Tidy"],
    ],
    quizzes.map(row),
  );
}

function savedPart(quizzes) {
  const isOpen = (quiz) => quiz.id === state.status?.id;
  const resume = (quiz) =>
    isOpen(quiz) ? go("grade") : act("That quiz could not be opened.", () => open({ saved: quiz.id }, "grade"));
  const nameOf = (quiz) => [
    button("button.link.resume", () => resume(quiz), text("span", quiz.name)),
    isOpen(quiz) && element("span.tag", {}, "open"),
  ];
  const remove = (quiz) => tidy("remove", quiz, `${quiz.name} is now under “Removed quizzes”.`);
  return element(
    "section.panel.quizzes",
    {},
    element("h2", {}, "Your quizzes"),
    quizTable(quizzes, nameOf, (quiz) => button("button.link.remove", () => remove(quiz), "Remove")),
  );
}

function removedPart(quizzes) {
  const controlsOf = (quiz) =>
    state.deleting === quiz.id
      ? [
          button("button.link", () => update(state, { deleting: null }), "Keep"),
          element(
            "button.danger",
            { key: "delete", type: "button", onclick: () => tidy("delete", quiz, `${quiz.name} is deleted.`) },
            `Delete with its ${count(quiz.grades, "grade")}`,
          ),
        ]
      : [
          button("button.link.restore", () => tidy("restore", quiz, `${quiz.name} is back.`), "Restore"),
          button("button.link.delete", () => update(state, { deleting: quiz.id }), "Delete for good"),
        ];
  return element(
    "details.removed",
    {},
    element("summary", {}, `Removed quizzes (${quizzes.length})`),
    element(
      "div.panel",
      {},
      quizTable(quizzes, (quiz) => text("span", quiz.name), controlsOf),
    ),
  );
}

// load leaves the lists alone while the machine works on the open quiz, since they take reading every journal.
async function load(previous, changed) {
  const quizzes = previous && !changed ? previous : await call("quizzes");
  const form = kept.upload?.failure ? await call("upload-reading", kept.upload.reading) : null;
  return { saved: quizzes.saved ?? [], removed: quizzes.removed ?? [], form };
}

function view({ saved, removed, form }) {
  const trySample = () => act("The sample course could not be opened.", () => open({ sample: true }, "questions"));
  return [
    element("h1", {}, "Grade a class"),
    element(
      "p.lead",
      {},
      "You grade the answers that teach the machine most, and it grades the rest. " +
        "Your students’ answers never leave this computer.",
    ),
    dropPart(),
    kept.upload?.failure && failurePart(form),
    saved.length > 0 && savedPart(saved),
    removed.length > 0 && removedPart(removed),
    element(
      "p.row.sample",
      {},
      button("button", trySample, "Try the sample course"),
      element("span.muted", {}, "Its answers were written by a model, and by no student."),
    ),
  ];
}

export const startScreen = { title: "Quizzes", load, view };
