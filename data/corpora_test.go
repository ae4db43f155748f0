package data

import (
	"archive/zip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"runexp/internal/advice"
	"runexp/internal/scheme"
	. "runexp/internal/testenv"
)

// writeFolder writes some files into a new folder with the given name.
func writeFolder(t *testing.T, name string, files map[string]string) string {
	dir := filepath.Join(t.TempDir(), name)
	for file, content := range files {
		path := filepath.Join(dir, file)
		Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		Write(t, path, content)
	}
	return dir
}

func questionFile(id string, answers ...string) string {
	return fmt.Sprintf(`<?xml version='1.0' encoding='utf-8'?>
		<question id="%s"><questionText>Why %[1]s?</questionText>
		<referenceAnswers><referenceAnswer> Because of %[1]s. </referenceAnswer></referenceAnswers><studentAnswers>
		%s</studentAnswers></question>`, id, strings.Join(answers, "\n"))
}

func safAnswer(attributes, text, score string) string {
	return fmt.Sprintf(`<studentAnswer %s> <response> %s </response><response_feedback>Think again.</response_feedback>`+
		`<score>%s</score><verification_feedback>Correct</verification_feedback></studentAnswer>`, attributes, text, score)
}

// listed describes each answer as ID QUESTION TEXT GRADE.
func listed(d *Dataset, answers []Answer) (lines []string) {
	for _, a := range answers {
		lines = append(lines, strings.TrimSpace(strings.Join([]string{a.ID, a.Question, a.Text, d.Grade(a)}, " ")))
	}
	return lines
}

func TestSAFGivesADataSetForEachLanguage(t *testing.T) {
	dir := writeFolder(t, "saf", map[string]string{
		"data/training/english/a.xml": questionFile("2.1",
			safAnswer(`id="e1"`, "loss", "1"), safAnswer(`id="e2"`, "delay", "0.25")),
		"data/unseen_answers/english/a.xml":   questionFile("2.1", safAnswer(`id="e3"`, "noise", "0.5")),
		"data/unseen_questions/english/b.xml": questionFile("2.2", safAnswer(`id="e4"`, "speed", "1")),
		"data/training/german/1.xml": questionFile("1",
			safAnswer("", "Größe", "1.0"), safAnswer("", "Größe", "0.3")),
		"data/unseen_answers/german/1.xml": questionFile("1", safAnswer("", "Zeit", "0.8")),
	})
	sets := Must(Load(t.Context(), dir, nil))(t)
	Equal(t, "sets", len(sets), 2)
	english, german := sets[0], sets[1]
	Equal(t, "names", []string{english.Name, german.Name}, []string{"saf-english", "saf-german"})
	Equal(t, "train", listed(english, english.Train), []string{"e1 2.1 loss 1", "e2 2.1 delay 0.25"})
	Equal(t, "UA", listed(english, english.Tests["ua"]), []string{"e3 2.1 noise 0.5"})
	Equal(t, "UQ", listed(english, english.Tests["uq"]), []string{"e4 2.2 speed 1"})
	Equal(t, "question", english.Questions["2.1"], Question{
		ID:         "2.1",
		Text:       "Why 2.1?",
		References: []Reference{{Text: "Because of 2.1."}},
		Scale:      &scheme.Scale{Max: 1, Step: 0.25},
	})
	Equal(t, "German", listed(german, german.All()),
		[]string{"1.train.1 1 Größe 1", "1.train.2 1 Größe 0.3", "1.ua.1 1 Zeit 0.8"})
	Equal(t, "German scale", german.Scales(), []scheme.Scale{{Max: 1, Step: 0.1}})

	Equal(t, "one part", Must(Load(t.Context(), dir+"#german", nil))(t)[0].fingerprint(), german.fingerprint())
	Fails(t, Err(Load(t.Context(), dir+"#french", nil)), `its parts are ["english" "german"]`)

	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	Check(t, archive.AddFS(os.DirFS(dir)))
	Check(t, archive.Close())
	zipped := Must(Load(t.Context(), Write(t, dir+".zip", packed.String()), nil))(t)[0]
	Equal(t, "zip", []string{zipped.Name, zipped.fingerprint()}, []string{english.Name, english.fingerprint()})
}

func TestSAFMayUseAnIDInTwoSplits(t *testing.T) {
	files := map[string]string{
		"training/q.xml":       questionFile("1", safAnswer(`id="a"`, "x", "1"), safAnswer(`id="b"`, "y", "0")),
		"unseen_answers/q.xml": questionFile("1", safAnswer(`id="b"`, "z", "1"), safAnswer(`id="c"`, "w", "0")),
	}
	d := Must(Load(t.Context(), writeFolder(t, "saf", files), nil))(t)[0]
	Equal(t, "train", listed(d, d.Train), []string{"a 1 x 1", "b 1 y 0"})
	Equal(t, "UA", listed(d, d.Tests["ua"]), []string{"b.ua 1 z 1", "c 1 w 0"})
}

func TestSAFsFaultsNameTheFileAndTheLine(t *testing.T) {
	good := safAnswer(`id="a"`, "x", "1") + safAnswer(`id="b"`, "y", "0")
	dir := writeFolder(t, "saf", map[string]string{"training/q.xml": questionFile("1", good)})
	Equal(t, "name", Must(Load(t.Context(), dir, nil))(t)[0].Name, "saf")

	file := filepath.Join(dir, "training", "q.xml")
	Write(t, file, questionFile("1", good, safAnswer(`id="c"`, "z", "half")))
	Fails(t, Err(Load(t.Context(), dir, nil)), file+`:5: the score "half"`)
	Write(t, file, questionFile("1", good, "<studentAnswer>"))
	Fails(t, Err(Load(t.Context(), dir, nil)), "training/q.xml", "line 5")
}

func TestDTGradesProblemsBelongToItsQuestions(t *testing.T) {
	instance := func(id, problem, marks, references string) string {
		return fmt.Sprintf(`<Instance ID="%s"><MetaInfo StudentID ="s"/><ProblemDescription>%s</ProblemDescription>
			<Question>Which force acts?</Question><Answer>force %[1]s</Answer>
			<Annotation Label="correct(%[4]c)|correct_but_incomplete(%c)|contradictory(%c)|incorrect(%c)">
			<Comments>Not an answer.</Comments></Annotation><ReferenceAnswers>
			%[3]s
			</ReferenceAnswers></Instance>`, id, problem, references, marks[0], marks[1], marks[2], marks[3])
	}
	const gravity = "1:  Gravity.\n2:  Its weight, 1:2 of\nthe total."
	text := "<root>\n" +
		instance("1", "A ball falls.", "1000", gravity) +
		instance("2", "A ball falls.", "0100", gravity) +
		instance("3", "A box slides.", "0010", "1:  Friction.") +
		instance("4", "A box slides.", "0001", "1:  Friction.") +
		instance("5", "A box slides.", "1100", "1:  Friction.") + "</root>"
	d := Must(Load(t.Context(), Write(t, filepath.Join(t.TempDir(), "dt.xml"), text), nil))(t)[0]
	ball, box := d.Questions[d.Train[0].Question], d.Questions[d.Train[2].Question]
	Equal(t, "texts", []string{ball.Text, box.Text},
		[]string{"A ball falls. Which force acts?", "A box slides. Which force acts?"})
	Equal(t, "references", ball.References, []Reference{{Text: "Gravity."}, {Text: "Its weight, 1:2 of\nthe total."}})
	Equal(t, "reference", box.References, []Reference{{Text: "Friction."}})
	Equal(t, "answers", listed(d, d.Train), []string{
		"1 " + ball.ID + " force 1 correct",
		"2 " + ball.ID + " force 2 correct_but_incomplete",
		"3 " + box.ID + " force 3 contradictory",
		"4 " + box.ID + " force 4 incorrect",
	})
	Equal(t, "two marks", listed(d, d.Ungraded), []string{"5 " + box.ID + " force 5"})
}

func TestARASAGsAnswersFindTheirQuestionsByTypeAndNumber(t *testing.T) {
	const question = `<Question><Question_ID>%d</Question_ID><Question_Type>%d</Question_Type>
		<Question_Arabic>%s </Question_Arabic><Model_Arabic>%s</Model_Arabic></Question>`
	const answer = `<Answer><Answer_ID>%d</Answer_ID><Question_ID>%s</Question_ID><Answer_Arabic>%s</Answer_Arabic>
		<Mark1>1</Mark1><Mark2>2</Mark2><Average_Mark>%s</Average_Mark></Answer>`
	dir := writeFolder(t, "ar", map[string]string{
		"questions.xml": "<dataroot>" + fmt.Sprintf(question, 2, 1, "عرف الماء", "سائل") +
			fmt.Sprintf(question, 1, 2, "اشرح الظل", "غياب الضوء") + "</dataroot>",
		"answers.xml": "<dataroot>" + fmt.Sprintf(answer, 1, "1.2", "شراب", "2.625") +
			fmt.Sprintf(answer, 2, "1.2", "", "0.0") + fmt.Sprintf(answer, 1, "2.1", "ظلام", "4.0") + "</dataroot>",
	})
	o := Options{Questions: filepath.Join(dir, "questions.xml")}
	d := Must(o.Load(t.Context(), filepath.Join(dir, "answers.xml"), nil))(t)[0]
	Equal(t, "answers", listed(d, d.Train), []string{"1.2/1 1.2 شراب 2.625", "2.1/1 2.1 ظلام 4"})
	Equal(t, "text", d.Questions["1.2"].Text, "عرف الماء")
	Equal(t, "reference", d.Questions["2.1"].References, []Reference{{Text: "غياب الضوء"}})
	Equal(t, "full marks", d.Questions["2.1"].Scale.Max, 5)
	Has(t, advice.Lines(d.Notes), "1 are blank")
	Equal(t, "annotators", Must(o.Annotators(t.Context(), filepath.Join(dir, "answers.xml"), d, nil, nil))(t), []Annotator{
		{Name: "mark1", Grades: map[string]string{"1.2/1": "1", "2.1/1": "1"}},
		{Name: "mark2", Grades: map[string]string{"1.2/1": "2", "2.1/1": "2"}},
	})
}

func TestSemEvalsAnswersWithNoLabelAreNotGraded(t *testing.T) {
	dir := writeFolder(t, "blind", map[string]string{
		"training/3way/lab/q.xml": questionFile("q", `<studentAnswer id="a" accuracy="correct">heat</studentAnswer>`),
		"test/3way/lab/test-unseen-answers/q.xml": questionFile("q",
			`<studentAnswer id="b">cold</studentAnswer>`, `<studentAnswer id="c" accuracy="">wind</studentAnswer>`),
	})
	d := Must(Load(t.Context(), dir, nil))(t)[0]
	Equal(t, "graded", listed(d, d.All()), []string{"a q heat correct"})
	Equal(t, "not graded", listed(d, d.Ungraded), []string{"b q cold", "c q wind"})

	graded := Write(t, dir+".csv", "answer_id,question_id,answer,grade\nb,q,cold,incorrect\n")
	d = Must(Options{Graded: []string{graded}}.Load(t.Context(), dir, nil))(t)[0]
	Equal(t, "name", d.Name, "blind-lab")
	Equal(t, "UA", listed(d, d.Tests["ua"]), []string{"b q cold incorrect"})
}

func TestXMLNamesItsOwnEncoding(t *testing.T) {
	text := questionFile("q", "<studentAnswer id=\"a\">caf\xe9</studentAnswer>")
	path := Write(t, filepath.Join(t.TempDir(), "q.xml"), strings.Replace(text, "utf-8", "ISO-8859-1", 1))
	for _, encoding := range []string{"", "windows-1252"} {
		Equal(t, encoding, Must(Options{Encoding: encoding}.Load(t.Context(), path, nil))(t)[0].Ungraded[0].Text, "café")
	}
	Write(t, path, `<?xml version="1.0"?><quiz><question/></quiz>`)
	Fails(t, Err(Load(t.Context(), path, nil)), "q.xml: this XML has no answers")
}

func TestSemEvalsArchiveHasTheSameAnswersAsASheet(t *testing.T) {
	NeedCorpus(t)
	path := Must(semevalArchive().locate(t.Context(), nil))(t)
	for _, want := range Must(Load(t.Context(), path, nil))(t) {
		got := Must(Load(t.Context(), path+"#"+want.Name, nil))(t)[0]
		Equal(t, want.Name, got.All(), want.All())
	}
}
