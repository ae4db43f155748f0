package data

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"runexp/internal/corpus"
	"runexp/internal/scheme"
)

const (
	mohlerIndex = "data/docs/files"
	meanScore   = "ave"
)

func mohlerArchive() archive {
	return archive{
		file:    "ShortAnswerGrading_v2.0.zip",
		url:     "https://web.eecs.umich.edu/~mihalcea/downloads/ShortAnswerGrading_v2.0.zip",
		sha256:  "5abee7ee804a2c5ae802b226230fb14c5bdb894f0f33bab6e20b4e7f1ed89247",
		inside:  mohlerIndex,
		anyCopy: true,
	}
}

// mohlerRoot returns the folder that holds Mohler's layout, or "".
func mohlerRoot(files fs.FS) string {
	for _, pattern := range []string{mohlerIndex, "*/" + mohlerIndex} {
		if found, _ := fs.Glob(files, pattern); len(found) > 0 {
			return path.Dir(path.Dir(found[0]))
		}
	}
	return ""
}

// Annotator returns whose scores of Mohler's data the column of grades names: "me", "other", their mean "ave", or "".
func (o Options) Annotator() string {
	name := strings.ToLower(strings.Join(o.Columns["grade"], ","))
	if !slices.Contains([]string{"me", "other", meanScore}, name) {
		return ""
	}
	return name
}

// WantsOtherScores reports whether the options name one grader of Mohler's data, and d has the mean of the two.
func (o Options) WantsOtherScores(d *Dataset) bool {
	single := o.Annotator() != "" && o.Annotator() != meanScore
	return single && !d.IsSheet() && d.Scores && strings.HasSuffix(d.Name, "mohler")
}

// rescore reads Mohler's data again with one grader's scores, if the options ask for those. It then has another name.
func (o Options) rescore(folder string, sets []*Dataset) error {
	if len(sets) != 1 || !o.WantsOtherScores(sets[0]) {
		return nil
	}
	single, err := readMohlerAt(folder, o.Annotator())
	if err != nil {
		return err
	}
	sets[0].Train = single.Train
	sets[0].Name += "-" + o.Annotator()
	return nil
}

// readMohlerAt reads the data in a folder or a zip with one grader's scores.
func readMohlerAt(folder, annotator string) (*Dataset, error) {
	files, done, err := corpus.OpenFolder(folder)
	if err != nil {
		return nil, err
	}
	defer done()
	d, err := readMohler(files, mohlerRoot(files), annotator)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", folder, err)
	}
	return d, nil
}

// A mohlerReader fills a data set from the files under root.
type mohlerReader struct {
	*builder
	files     fs.FS
	root      string
	scale     *scheme.Scale
	annotator string // names the files of scores
}

// readMohler leaves out the questions marked "#", as the authors do.
func readMohler(files fs.FS, root, annotator string) (*Dataset, error) {
	r := mohlerReader{builder: newBuilder("mohler"), files: files, root: root, annotator: annotator}
	r.scale = &scheme.Scale{Max: 5, Step: 0.5}
	r.Labels = scheme.StepsOf([]scheme.Scale{*r.scale})
	r.Scores = true
	questions, err := r.textsByID("raw/questions")
	if err != nil {
		return nil, err
	}
	references, err := r.textsByID("raw/answers")
	if err != nil {
		return nil, err
	}
	ids, err := r.lines("docs/files")
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		if strings.HasPrefix(id, "#") {
			continue
		}
		if err := r.readQuestion(id, questions[id], references[id]); err != nil {
			return nil, err
		}
	}
	return r.Dataset, nil
}

// readQuestion adds a question with its answers, whose scores are on the same lines of another file.
func (r mohlerReader) readQuestion(id, text, reference string) error {
	answerFile := "raw/" + id
	answers, err := r.lines(answerFile)
	if err != nil {
		return err
	}
	scoreFile := "scores/" + id + "/" + r.annotator
	scores, err := r.lines(scoreFile)
	if err != nil {
		return err
	}
	if len(answers) != len(scores) || text == "" || reference == "" {
		return fmt.Errorf("question %s needs a text, a reference, and a score for each of its %d answers", id, len(answers))
	}
	assignment, _, _ := strings.Cut(id, ".")
	q := Question{ID: id, Text: text, Domain: assignment, References: []Reference{{Text: reference}}, Scale: r.scale}
	if err := r.addQuestion(q); err != nil {
		return err
	}
	for i, line := range answers {
		score, ok := scheme.Number(scores[i])
		if r.annotator != meanScore && (assignment == "11" || assignment == "12") {
			score /= 2 // the exams were graded out of 10, and only their mean has been halved
		}
		if !ok || score < r.scale.Min || score > r.scale.Max {
			return fmt.Errorf("%s:%d: %q is not a score from 0 to 5", scoreFile, i+1, scores[i])
		}
		a := Answer{
			ID:       fmt.Sprintf("%s.%d", id, i),
			Question: id,
			Text:     strings.TrimPrefix(line, id),
			Label:    r.scale.Label(score),
			Score:    score,
		}
		if err := r.addAnswer("train", a, answerFile); err != nil {
			return err
		}
	}
	return nil
}

// lines returns a file's lines that are not blank, without their markup.
func (r mohlerReader) lines(file string) (lines []string, err error) {
	content, err := fs.ReadFile(r.files, path.Join(r.root, file))
	if err != nil {
		return nil, err
	}
	text := strings.ToValidUTF8(string(content), "\ufffd") // two of the files have a broken character
	text = strings.NewReplacer("<br>", " ", "&lt;", "<", "&gt;", ">").Replace(text)
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" {
			lines = append(lines, line)
		}
	}
	return lines, nil
}

// textsByID reads a file whose lines are a question's id, a space and a text.
func (r mohlerReader) textsByID(file string) (map[string]string, error) {
	lines, err := r.lines(file)
	if err != nil {
		return nil, err
	}
	texts := map[string]string{}
	for _, line := range lines {
		id, text, _ := strings.Cut(line, " ")
		texts[id] = text
	}
	return texts, nil
}
