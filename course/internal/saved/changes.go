package saved

import (
	"maps"
	"reflect"

	"runexp/course/internal/class"
	"runexp/internal/advice"
	"runexp/internal/answersheet"
	"runexp/internal/scheme"
)

// This file finds what a sheet says anew of a quiz that the teacher has set up already.

// stated is how a sheet and the options say that a quiz is graded. What they leave open is zero.
type stated struct {
	class.Setup
	// Scheme says that they give the classes, or that the grades are scores.
	Scheme bool `json:"scheme,omitempty"`
}

// interpret rewrites a sheet's grades as its scheme spells them, so it comes before quiz.New. What it returns
// has no questions yet.
func interpret(book *answersheet.Book) stated {
	hasScheme := len(book.Graded()) > 0 || book.HasScheme()
	classes, err := book.Interpret()
	if err != nil {
		book.Notes = append(book.Notes, advice.Notef("%w", err))
	}
	if err != nil || !hasScheme {
		return stated{}
	}
	return stated{Setup: class.Setup{Classes: classes}, Scheme: true}
}

// usable fills in what is left open. A sheet that gives no sign of a scheme starts with points.
func (s stated) usable() class.Setup {
	setup := class.Setup{Classes: s.Classes, Questions: maps.Clone(s.Questions)}
	for key, q := range setup.Questions {
		if q.Scale == (scheme.Scale{}) {
			q.Scale = scheme.Scale{Max: 2, Step: 1}
			setup.Questions[key] = q
		}
	}
	return setup
}

// A Change is something that the sheet or an option says otherwise than the teacher's setup, and did not say when the
// teacher confirmed that.
type Change struct {
	// Question is a key, or "" for the classes.
	Question string `json:"question"`
	// Field is "classes", "text", "references" or "scale". Yours and File are its values; no classes mean points.
	Field string `json:"field"`
	Yours any    `json:"yours"`
	File  any    `json:"file"`
}

// Changes returns those on which the teacher has yet to decide.
func (z *Quiz) Changes() (changes []Change) {
	setup, _ := z.Class.Setup()
	if setup == nil {
		return nil
	}
	before := z.history.stated
	add := func(question, field string, yours, was, file any) {
		if !reflect.DeepEqual(file, yours) && !reflect.DeepEqual(file, was) {
			changes = append(changes, Change{Question: question, Field: field, Yours: yours, File: file})
		}
	}
	if z.stated.Scheme {
		var was any
		if before.Scheme {
			was = before.Classes
		}
		add("", "classes", setup.Classes, was, z.stated.Classes)
	}
	for _, q := range z.Class.AllQuestions() {
		yours, was, file := q.Setup(), before.Questions[q.Key], z.stated.Questions[q.Key]
		if file.Text != "" {
			add(q.Key, "text", yours.Text, was.Text, file.Text)
		}
		if file.References != nil {
			add(q.Key, "references", yours.References, was.References, file.References)
		}
		if file.Scale != (scheme.Scale{}) {
			add(q.Key, "scale", yours.Scale, was.Scale, file.Scale)
		}
	}
	return changes
}

// IsConfirmed reports whether the teacher has seen every question, and decided on every change.
func (z *Quiz) IsConfirmed() bool {
	setup, _ := z.Class.Setup()
	if setup == nil {
		return false
	}
	for _, q := range z.Questions {
		if _, seen := setup.Questions[q.Key]; !seen {
			return false
		}
	}
	return z.Changes() == nil
}
