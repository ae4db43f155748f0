package course

import (
	"encoding/json"
	"testing"

	"runexp/course/internal/class"
	"runexp/course/internal/saved"
	"runexp/course/internal/web"
	. "runexp/internal/testenv"
)

// A page makes the calls of the grading page, with no browser and no server.
type page struct {
	t       testing.TB
	job     Job
	machine Machine
	dir     string

	app   *web.App
	token string
}

type pageStatus struct {
	Quiz      string
	Revision  int
	Machine   struct{ Task, Error, Strong string }
	Total     class.Counts
	Questions []struct {
		Key    string
		Behind bool
	}
	NoAudit string
	Audit   *struct {
		class.Finding
		Sentences []string
	}
}

type pageCard struct {
	Text    string // the question's
	Answers []struct {
		class.Seen
		Student string
	}
}

// openPage confirms the setup as the sheet has it.
func openPage(t *testing.T, j Job, m Machine) *page {
	p := &page{t: t, job: j, machine: m, dir: t.TempDir()}
	p.start()
	t.Cleanup(func() { Check(t, p.app.Close()) })
	p.confirm()
	return p
}

func (p *page) confirm() {
	var form json.RawMessage
	Check(p.t, p.call("setup", struct{}{}, &form))
	Check(p.t, p.call("confirm", form, nil))
}

func (p *page) start() {
	p.begin()
	p.settle()
}

func (p *page) begin() {
	folder := saved.Folder{Dir: p.dir, Note: func(text string) { p.t.Log(text) }}
	p.app = &web.App{Lifetime: p.t.Context(), Folder: folder, Machine: p.machine, Reading: p.job.Reading}
	Check(p.t, p.app.Begin(p.job.Path))
	p.token = ""
}

func (p *page) restart() {
	Check(p.t, p.app.Close())
	p.start()
}

// call reads the reply into out, unless that is nil.
func (p *page) call(name string, in, out any) error {
	reply, err := p.app.Site().Calls[name](p.t.Context(), p.token, Must(json.Marshal(in))(p.t))
	if err != nil || out == nil {
		return err
	}
	return json.Unmarshal(Must(json.Marshal(reply))(p.t), out)
}

// settle waits until the machine has learned from the last grade, and any strong model has read.
func (p *page) settle() pageStatus {
	return p.await(func(s pageStatus) bool { return s.Machine.Task == "" && s.Machine.Strong == "" })
}

// await returns the first status that is as wanted.
func (p *page) await(wanted func(pageStatus) bool) pageStatus {
	revision := -1
	for {
		var s pageStatus
		Check(p.t, p.call("status", revision, &s))
		if s.Machine.Error != "" {
			p.t.Fatal(s.Machine.Error)
		}
		p.token, revision = s.Quiz, s.Revision
		if wanted(s) {
			return s
		}
	}
}

func (p *page) card(call map[string]any) (shown pageCard) {
	p.settle()
	call["names"] = true
	Check(p.t, p.call("card", call, &shown))
	return shown
}

// cardOf finds a student's answer to the question at some place, as a teacher does in the list of all answers.
func (p *page) cardOf(student string, place int) pageCard {
	var list struct {
		Rows []struct{ Key, Student string }
	}
	Check(p.t, p.call("review", map[string]any{"question": p.settle().Questions[place].Key, "names": true}, &list))
	for _, row := range list.Rows {
		if row.Student == student {
			return p.card(map[string]any{"answer": row.Key})
		}
	}
	p.t.Fatalf("the page lists no answer of %s", student)
	return pageCard{}
}

// grade returns the entry.
func (p *page) grade(shown pageCard, grade string) int {
	g := class.Grading{Grade: grade}
	for _, member := range shown.Answers {
		g.Answers = append(g.Answers, member.Seen)
	}
	var reply struct {
		Status struct{ Undo struct{ Entry int } }
	}
	Check(p.t, p.call("grade", g, &reply))
	return reply.Status.Undo.Entry
}

// export returns the text of the file that the page downloads.
func (p *page) export(kind string, totals Totals) (string, error) {
	var file struct{ Name string }
	Check(p.t, p.call("gradebook", class.Gradebook{Format: totals.Format, Item: totals.Item}, nil))
	if err := p.call("export", map[string]any{"kind": kind, "unreviewed": totals.Unreviewed}, &file); err != nil {
		return "", err
	}
	return Read(p.t, p.app.Site().Download(file.Name)), nil
}
