package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf8"

	"runexp/course/internal/class"
	"runexp/course/internal/journal"
	"runexp/course/internal/machine"
	"runexp/internal/advice"
	"runexp/internal/atomicfile"
	"runexp/internal/sheet"
	"runexp/internal/store"
)

// This file words errors and notes for a teacher at the page.

// A failure is an error as the page shows it.
type failure struct {
	Text string `json:"error"`
	// Control names the part of the page that mends it. It is "" if none does.
	Control string `json:"control"`
}

// failureOf takes the control from the first hint. A fault in a file that no option mends needs another file.
func failureOf(err error) failure {
	if f := systemFailure(err); f.Text != "" {
		return f
	}
	var ofHint, ofFile string
	text := advice.Front(func(argument any) any {
		switch argument := argument.(type) {
		case advice.Hint:
			words, control := hintOnPage(argument)
			ofHint = cmp.Or(ofHint, control)
			return words
		case advice.File:
			ofFile = "file"
			return fileName(string(argument))
		case advice.Place:
			ofFile = "file"
			return placeName(argument)
		case advice.Detail:
			return ""
		}
		return argument
	}).Text(err)
	return failure{Text: sentence(text), Control: cmp.Or(ofHint, ofFile)}
}

// pageNotes leaves out the notes that are only for a terminal.
func pageNotes(notes []*advice.Message) []string {
	texts := []string{}
	for _, note := range notes {
		if text := failureOf(note).Text; text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// hintOnPage returns an instruction in the words of the page's labels, and the control that it is about.
func hintOnPage(h advice.Hint) (words, control string) {
	const inForm = ` under "How the file is read"`
	const onQuestions = " on the screen Questions"
	switch h.Option {
	case advice.Column:
		return fmt.Sprintf("choose the right column for %s%s", columnField(h.Subject), inForm), "columns"
	case advice.AnswerColumns:
		return `choose each question's column in "Columns of answers"` + inForm, "columns"
	case advice.Layout:
		return `choose the columns for "Answers" and "Questions"` + inForm +
			`, or the "Columns of answers" if each row is a student's`, "columns"
	case advice.Encoding:
		return "choose its encoding" + inForm, "encoding"
	case advice.Worksheet:
		return "choose the worksheet" + inForm, "worksheet"
	case advice.OnlyQuestion:
		return "add a column named question to the file, with the same text in every row", "file"
	case advice.Reference:
		return "type one" + onQuestions, "questions"
	case advice.Labels:
		return `choose classes under "Grade with"` + onQuestions + ", and list them all", "questions"
	case advice.Scale:
		return `set "Lowest" and "Highest"` + onQuestions, "questions"
	case advice.Step:
		if h.Subject == "" {
			return `set "Step"` + onQuestions, "questions"
		}
		return "change the step, for example to " + h.Subject, "questions"
	case advice.Zeros:
		return "count them with the button" + onQuestions, "questions"
	case advice.Item:
		return `change "Name in the gradebook"`, "item"
	case advice.Attempt:
		return `choose the "Attempt that counts"`, "attempt"
	case advice.Username:
		return `choose it as the "Column of usernames"`, "username"
	case advice.Identity:
		return `choose another "Column of usernames"`, "username"
	case advice.Points:
		return fmt.Sprintf(`give a number under "Points for %s"`, h.Subject), "points"
	case advice.Unreviewed:
		return `tick "Export although…"`, "unreviewed"
	case advice.Output:
		return "give that file another name, and choose it again", "file"
	}
	return "start runexp again with other options", ""
}

// columnField returns the label of a role's field in the form "How the file is read".
func columnField(role string) string {
	switch role {
	case "answer", "answers":
		return `"Answers"`
	case "question", "question_id":
		return `"Questions"`
	case "reference":
		return `"Reference answers"`
	case "student":
		return `"Students"`
	case "grade", "label":
		return `"Grades"`
	}
	return "each field"
}

// fileName is in quotes, so that it keeps its case at the start of a sentence.
func fileName(path string) string {
	file, worksheet := sheet.File(path)
	name := `"` + filepath.Base(file) + `"`
	if worksheet != "" {
		name += ` (worksheet "` + worksheet + `")`
	}
	return name
}

func placeName(p advice.Place) string {
	switch {
	case p.Item > 0:
		return fmt.Sprintf("item %d of %s", p.Item, fileName(p.Path))
	case p.IsRow:
		return fmt.Sprintf("row %d of %s", p.Line, fileName(p.Path))
	}
	return fmt.Sprintf("line %d of %s", p.Line, fileName(p.Path))
}

// sentence gives a text a capital letter and a full stop.
func sentence(text string) string {
	if text == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(text)
	text = string(unicode.ToUpper(first)) + text[size:]
	if !strings.HasSuffix(text, ".") && !strings.HasSuffix(text, "?") {
		text += "."
	}
	return text
}

// systemFailure words the faults of the disk, the network and the machine, whose own texts are not for a teacher. Its
// Text is "" for any other error.
func systemFailure(err error) failure {
	if locked, ok := errors.AsType[*journal.LockedError](err); ok {
		return failure{Text: fmt.Sprintf("Another runexp has the grades in %s open. Use its page, or stop it first.",
			fileName(locked.Path))}
	}
	if fault, ok := errors.AsType[*journal.LineError](err); ok {
		return failure{Text: journalFault(fault)}
	}
	switch {
	case has[*http.MaxBytesError](err):
		return failure{Text: "That is more than runexp can take at once. Choose a smaller file, or a shorter text."}
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return failure{Text: "The disk is full, so runexp could not save. Free some space, and try again."}
	case has[*machine.OpenError](err):
		return failure{Text: modelFault(err) + " You can grade by hand meanwhile."}
	case errors.Is(err, class.ErrFailed):
		return failure{Text: "The machine could not grade the answers. Your own grades are kept, and you can go on by " +
			"hand. The window in which you started runexp says more."}
	case has[*json.SyntaxError](err), has[*json.UnmarshalTypeError](err):
		return failure{Text: "What the page sent could not be read. Check what you typed, or reload the page."}
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), has[*net.OpError](err),
		errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return failure{Text: "That was interrupted before it was done. Try again."}
	case errors.Is(err, atomicfile.ErrWrite), has[*os.LinkError](err):
		return failure{Text: writeFault(err)}
	}
	if fault, ok := errors.AsType[*fs.PathError](err); ok {
		if errors.Is(err, fs.ErrNotExist) {
			return failure{fileName(fault.Path) + " is no longer where it was. Choose the file again.", "file"}
		}
		return failure{fileName(fault.Path) + " could not be read. Check that you can open it, and try again.", "file"}
	}
	return failure{}
}

// has reports whether an error wraps one of a type.
func has[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}

func journalFault(fault *journal.LineError) string {
	if !errors.Is(fault, store.ErrDamaged) {
		return fmt.Sprintf("A newer runexp saved the grades in %s. Update runexp to open them.", fileName(fault.Place.Path))
	}
	return fmt.Sprintf("The saved grades are damaged at %s, in the folder of your grades. Restore that file from a "+
		"backup. Or open it in a text editor, delete that line if it is broken, and save it as UTF-8 with no "+
		"byte-order mark.", placeName(fault.Place))
}

func modelFault(err error) string {
	switch {
	case has[*url.Error](err), has[*net.OpError](err):
		return "The model could not be downloaded. Check the connection to the internet, and try again."
	case errors.Is(err, atomicfile.ErrWrite):
		return "The model could not be saved on this computer. The window in which you started runexp says where."
	}
	return "The model could not be downloaded or opened. The window in which you started runexp says why."
}

func writeFault(err error) string {
	if content, ok := errors.AsType[*sheet.LongCellError](err); ok {
		return sentence(content.Error())
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return "The folder of your grades cannot be written to, so runexp could not save. Make it writable, close any " +
			"program that has one of its files open, and try again."
	}
	return "Nothing could be saved in the folder of your grades. Check that it is still there and that its disk has " +
		"room, and try again."
}
