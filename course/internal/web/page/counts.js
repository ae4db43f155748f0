// Counts say how many answers have their grade from the teacher, from the same answer or from the machine.
import { bar, shorten } from "./dom.js";

export const sizeOf = ({ hand, copies, machine, remaining = 0 }) => hand + copies + machine + remaining;

export const countsBar = (counts, size = sizeOf(counts)) =>
  bar(size, ["hand", counts.hand], ["copies", counts.copies], ["machine", counts.machine]);

// questionOptions numbers a status's questions, for a select.
export const questionOptions = (questions) => questions.map((q) => [q.key, `${q.number}. ${shorten(q.text, 60)}`]);
