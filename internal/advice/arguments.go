package advice

import "fmt"

// This file has the arguments of a message that a front may word in its own way.

// A File is a file's path.
type File string

// A Place is a line of a file.
type Place struct {
	Path string
	Line int
	// IsRow says that the file has rows and no lines, as a workbook does.
	IsRow bool
	// Item counts the items of a JSON array from 1, since all may be on one line. It is 0 in other files.
	Item int
}

func (p Place) String() string {
	if p.Item > 0 {
		return fmt.Sprintf("%s:%d (item %d)", p.Path, p.Line, p.Item)
	}
	return fmt.Sprintf("%s:%d", p.Path, p.Line)
}

// A Detail is only for a reader at a terminal, such as a library's own words for a fault, or an option that the page
// lacks. The message must read well without it.
type Detail string

// Detailf is like fmt.Sprintf.
func Detailf(format string, arguments ...any) Detail {
	return Detail(fmt.Sprintf(format, arguments...))
}

// A Hint says which option mends a fault. Every front words it as an instruction that starts in lower case.
type Hint struct {
	Option Option
	// Subject is what the option is needed for, where the Option's comment names one.
	Subject string
	flags   string
}

func (h Hint) String() string { return h.flags }

// For returns the hint with a subject.
func (h Hint) For(subject string) Hint {
	h.Subject = subject
	return h
}

// An Option is something that the user can set.
type Option int

// Hint takes the words for a command with flags.
func (o Option) Hint(format string, arguments ...any) Hint {
	return Hint{Option: o, flags: fmt.Sprintf(format, arguments...)}
}

// The options for reading a sheet.
const (
	Column        Option = iota // of a role, which is the subject
	AnswerColumns               // one for each question
	Layout                      // the columns of a sheet in which no answers were found
	Encoding
	Worksheet
	OnlyQuestion // the sheet has one question, whatever its columns suggest
	Reference
	Labels
	Scale
	Step // the subject, if any, is one that would do
	Zeros

	// The options for students' totals.

	Item
	Attempt
	Username
	Identity // all the columns that identify a student
	Points   // of a class, which is the subject
	Unreviewed

	Output // the file that is written
	// Classes maps a checkpoint's classes to NLI's. The subject, if any, is an example in TOML.
	Classes
)
