package bundle

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"slices"
	"time"

	"runexp/data"
	"runexp/internal/lists"
	"runexp/internal/overwrite"
	"runexp/internal/store"
	"runexp/internal/version"
	"runexp/results"
)

// A Source is what a bundle is made of.
type Source struct {
	Experiment *results.Experiment
	Config     string // resolved, as TOML
	Manifest   store.Manifest
	Store      store.Store
	// Texts keeps students' answers and their ids, and adds the store's copies of the Data.
	Texts bool
	Data  []string
	// Lean leaves out all that the tables of scores do not need, so that a study of thousands of cells stays small.
	Lean bool
	// Inputs are the files that the data came from. A bundle with Texts is no easier to read than they are.
	Inputs []string
	// Note is told where a changed bundle of the same name was kept. It may be nil.
	Note func(text string)
}

var errLeanEnsemble = errors.New("report.ensemble needs the probabilities, which --lean leaves out")

// CheckOutput refuses a path that a report would not take for a bundle, or that holds anything but an earlier one.
func CheckOutput(path string) error {
	if !IsNamed(path) {
		return fmt.Errorf("--output %s: the name must end in .zip", path)
	}
	if _, err := os.Stat(path); err != nil {
		return nil //nolint:nilerr // it is new, or writing it will name the fault
	}
	if !hasIndex(path) {
		return fmt.Errorf("--output %s is there already, and is no bundle; choose another name", path)
	}
	return nil
}

// hasIndex reports whether path is a zip file that holds a bundle's index.
func hasIndex(path string) bool {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return false
	}
	defer func() { _ = archive.Close() }()
	_, err = fs.Stat(archive, indexFile)
	return err == nil
}

// Write makes a bundle. The same store gives the same bytes.
func Write(path string, s Source) error {
	if s.Lean && s.Experiment.Config.Ensemble {
		return errLeanEnsemble
	}
	p := &packer{
		source:    s,
		files:     map[string][]byte{},
		dataFiles: map[*data.Dataset]string{},
		places:    map[*data.Dataset]map[string]int{},
		others:    map[string][]data.Answer{},
		masker:    masker{numbers: map[string]int{}, allQuestions: s.Lean},
	}
	if err := p.pack(); err != nil {
		return err
	}
	var sources []string
	if s.Texts {
		sources = s.Inputs
	}
	return overwrite.File(path, s.Note, func(f *os.File) error { return writeArchive(f, p.files) }, sources...)
}

func writeArchive(f *os.File, files map[string][]byte) error {
	archive := zip.NewWriter(f)
	earliest := time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC) // that a zip file can hold
	for _, name := range slices.Sorted(maps.Keys(files)) {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: earliest})
		if err != nil {
			return err
		}
		if _, err := w.Write(files[name]); err != nil {
			return err
		}
	}
	return archive.Close()
}

// A packer gathers a bundle's files in memory.
type packer struct {
	source    Source
	files     map[string][]byte
	dataFiles map[*data.Dataset]string
	places    map[*data.Dataset]map[string]int // of each answer
	others    map[string][]data.Answer
	masker    masker
	err       error // the first that put or copy met
}

func (p *packer) pack() error {
	e := p.source.Experiment
	x := index{Software: version.String(), Commit: version.Commit(), Files: map[string]string{}, Seeds: e.Config.Seeds}
	for _, v := range e.Config.Variants {
		x.Variants = append(x.Variants, packVariant(v, e.Config.Variants))
	}
	for _, c := range e.Corpora {
		x.Corpora = append(x.Corpora, p.packCorpus(c))
	}
	for _, c := range e.Cells {
		x.Cells = append(x.Cells, p.packCell(c))
	}
	x.Others = p.others
	x.Lean = p.source.Lean
	if p.source.Texts {
		for _, id := range p.source.Data {
			p.copy(store.DataFile(id))
		}
	}
	p.put(manifestFile, p.source.Manifest, store.Version)
	p.files[configFile] = []byte(p.source.Config)
	p.files[readmeFile] = []byte(readme(p.source))
	for name, content := range p.files {
		x.Files[name] = digest(content)
	}
	p.put(indexFile, x, Version)
	return p.err
}

func digest(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func (p *packer) put(name string, record any, version int) string {
	if p.files[name] == nil && p.err == nil {
		p.files[name], p.err = store.Encode(record, version)
	}
	return name
}

// copy adds a record that no report needs, if the store has it intact.
func (p *packer) copy(file string) {
	if p.files[storeFolder+file] != nil || p.err != nil {
		return
	}
	text, err := p.readRecord(file)
	switch {
	case err == nil:
		p.files[storeFolder+file] = text
	case !errors.Is(err, store.ErrMissing) && !errors.Is(err, store.ErrDamaged):
		p.err = err
	}
}

// readRecord returns the bytes of a file in the store, after checking that they decode.
func (p *packer) readRecord(file string) ([]byte, error) {
	text, err := os.ReadFile(p.source.Store.Path(file))
	if err != nil {
		return nil, err
	}
	if _, err := store.Decode[struct{}](file, text, store.Version); err != nil {
		return nil, err
	}
	return text, nil
}

func packVariant(v *results.Variant, all []*results.Variant) variant {
	out := variant{Variant: *v}
	if v.Start != nil {
		out.StartsFrom = new(slices.Index(all, v.Start.Variant))
		out.TakesSettings = v.Start.Settings
	}
	return out
}

func (p *packer) packCorpus(c *results.Corpus) corpus {
	out := corpus{
		Data:            p.packData(c.Dataset),
		Validation:      p.positionsByName(c, c.Validation),
		Scored:          p.positionsByName(c, c.Scored),
		References:      map[string]int{},
		Opinions:        c.Opinions,
		MaskedAnswers:   !p.source.Texts,
		MaskedQuestions: !p.source.Texts && p.masker.masksQuestions(c.Dataset),
	}
	for id, text := range c.References {
		hasText := func(r data.Reference) bool { return r.Text == text }
		out.References[id] = slices.IndexFunc(c.Questions[id].References, hasText)
	}
	return out
}

// packData returns a data set's file.
func (p *packer) packData(d *data.Dataset) string {
	if p.dataFiles[d] != "" {
		return p.dataFiles[d]
	}
	p.places[d] = map[string]int{}
	for i, a := range d.All() {
		p.places[d][a.ID] = i
	}
	packed := d
	if !p.source.Texts {
		packed = p.masker.masked(d)
	}
	p.dataFiles[d] = p.put(fmt.Sprintf("%s%d.json", dataFolder, len(p.dataFiles)+1), packed, store.Version)
	return p.dataFiles[d]
}

// positions adds to a data set's others the answers that are in none of its splits.
func (p *packer) positions(c *results.Corpus, answers []data.Answer) positions {
	places := p.places[c.Dataset]
	var all positions
	for _, a := range answers {
		if _, known := places[a.ID]; !known {
			places[a.ID] = len(places)
			packed := a
			if !p.source.Texts {
				packed = p.masker.maskedAnswer(c.Dataset, a)
			}
			file := p.dataFiles[c.Dataset]
			p.others[file] = append(p.others[file], packed)
		}
		all = append(all, places[a.ID])
	}
	return all
}

func (p *packer) positionsByName(c *results.Corpus, sets map[string][]data.Answer) map[string]positions {
	all := map[string]positions{}
	for _, name := range slices.Sorted(maps.Keys(sets)) {
		all[name] = p.positions(c, sets[name])
	}
	return all
}

func (p *packer) packCell(c *results.Cell) cell {
	e := p.source.Experiment
	out := cell{
		Variant:    slices.Index(e.Config.Variants, c.Variant),
		Corpus:     slices.Index(e.Corpora, c.Corpus),
		Strategy:   c.Strategy,
		Budget:     c.Budget,
		Share:      c.Share,
		Seed:       c.Seed,
		Train:      p.positions(c.Corpus, c.Train),
		Validation: p.positionsByName(c.Corpus, c.Validation),
	}
	if c.Parent != nil {
		out.Parent = new(slices.Index(e.Cells, c.Parent))
	}
	for _, r := range c.Runs {
		out.Runs = append(out.Runs, p.put(storeFolder+r.File(), r, store.Version))
		p.copySets(c.Corpus, append(slices.Collect(maps.Values(r.Validation)), r.Train)...)
	}
	for _, o := range c.Outcomes {
		packed := outcome{Corpus: slices.Index(e.Corpora, o.Corpus), Split: o.Split, Selection: o.Selection, Failed: o.Failed}
		if v := o.Evaluation; v != nil {
			if p.source.Lean {
				v = lean(*v)
			}
			packed.Evaluation = p.put(storeFolder+v.File(), v, store.Version)
			p.copySets(o.Corpus, v.Set)
		}
		if o.Run != nil {
			packed.Run = p.put(storeFolder+o.Run.File(), o.Run, store.Version)
		}
		out.Outcomes = append(out.Outcomes, packed)
	}
	return out
}

// lean has no probabilities, and scores to three decimals. Where that would leave few different scores, they keep all
// their digits, since their correlation with the true ones may rest on small differences.
func lean(e store.Evaluation) *store.Evaluation {
	const enough = 100
	e.Probabilities = json.RawMessage("null")
	rounded := lists.Map(e.Scores, func(score float64) float64 { return math.Round(1000*score) / 1000 })
	if len(slices.Compact(slices.Sorted(slices.Values(rounded)))) >= enough {
		e.Scores = rounded
	}
	return &e
}

// copySets leaves out those that would give away the ids which have been masked. Only a restored store needs them.
func (p *packer) copySets(c *results.Corpus, ids ...string) {
	if p.source.Lean || !p.source.Texts && builtInName(c.Dataset) == "" {
		return
	}
	for _, id := range ids {
		if id != "" {
			p.copy(store.SetFile(id))
		}
	}
}
