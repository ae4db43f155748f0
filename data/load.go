package data

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"runexp/internal/answersheet"
	"runexp/internal/corpus"
	"runexp/internal/sheet"
)

// BuiltIn returns the names that Load knows.
func BuiltIn() []string { return []string{"scientsbank", "beetle", "mohler", courseName} }

func isBuiltIn(name string) bool { return slices.Contains(BuiltIn(), name) }

// Downloaded reports whether a name is that of a released corpus, which never changes.
func Downloaded(name string) bool { return name != courseName && isBuiltIn(name) }

// Options say how to read a sheet, and which label scheme to use.
type Options answersheet.Options

// Load reads a built-in data set, or all those at a path. It tells progress, if
// given, of a download.
func Load(ctx context.Context, name string, progress func(name string, done, total int64)) ([]*Dataset, error) {
	return Options{}.Load(ctx, name, progress)
}

// Load is the package's Load with options.
func (o Options) Load(
	ctx context.Context, name string, progress func(name string, done, total int64),
) (sets []*Dataset, err error) {
	if isBuiltIn(name) {
		sets, err = o.loadBuiltIn(ctx, name, progress)
		if err != nil {
			return nil, err
		}
		return o.relabel(ctx, sets, progress)
	}
	file, part := sheet.File(name)
	_, err = os.Stat(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is neither a file, a folder nor a built-in data set (%s)",
			name, strings.Join(BuiltIn(), ", "))
	}
	if err != nil {
		return nil, err
	}
	if part == "" && corpus.IsFolder(file) {
		sets, err = loadCorpus(name)
		awaitsGrades := len(o.Graded) > 0 && slices.ContainsFunc(sets, hasUngraded)
		if errors.Is(err, errNoQuestions) || awaitsGrades {
			return o.loadParts(name)
		}
		if err == nil {
			err = o.rescore(name, sets)
		}
		if err != nil {
			return nil, err
		}
		return o.relabel(ctx, sets, progress)
	}
	d, err := readSheet(name, o)
	if err != nil {
		return nil, err
	}
	return []*Dataset{d}, nil
}

func hasUngraded(d *Dataset) bool { return len(d.Ungraded) > 0 }

// loadParts reads a folder or a zip as sheets, one for each of its parts, such as SAF's two languages.
func (o Options) loadParts(path string) (sets []*Dataset, err error) {
	parts, err := corpus.Parts(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, part := range parts {
		name := path
		if part != "" {
			name += "#" + part
		}
		d, err := readSheet(name, o)
		if err != nil {
			return nil, err
		}
		sets = append(sets, d)
	}
	return sets, nil
}

// relabel puts each corpus in the scheme of the options.
func (o Options) relabel(ctx context.Context, sets []*Dataset, progress progressFunc) ([]*Dataset, error) {
	for _, d := range sets {
		if err := d.relabel(ctx, o.Scheme, progress); err != nil {
			return nil, err
		}
	}
	return sets, nil
}

func (o Options) loadBuiltIn(ctx context.Context, name string, progress progressFunc) ([]*Dataset, error) {
	if name == courseName {
		d, err := readCourse()
		return []*Dataset{d}, err
	}
	source := semevalArchive()
	if name == "mohler" {
		source = mohlerArchive()
	}
	path, err := source.locate(ctx, progress)
	if err != nil {
		return nil, err
	}
	sets, err := loadCorpus(path)
	if err != nil {
		return nil, err
	}
	sets = slices.DeleteFunc(sets, func(d *Dataset) bool { return d.Name != name })
	if len(sets) == 0 {
		return nil, fmt.Errorf("%s does not hold %s as the organisers released it; "+
			"name the path in data.sets to use it anyway", path, name)
	}
	return sets, o.rescore(path, sets)
}

// loadCorpus reads a zip or a folder in SemEval's layout or Mohler's, and names and orders its data sets.
func loadCorpus(path string) ([]*Dataset, error) {
	sets, err := readCorpus(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// A changed copy gets a name of its own, so that the shapes, counts and
	// published figures of the real corpus are not applied to it.
	stem := strings.TrimSuffix(filepath.Base(absolute), ".zip")
	for _, d := range sets {
		d.laidOut = true
		if credit, ok := released(d); ok {
			d.Credit = credit
		} else {
			d.Name = stem + "-" + d.Name
		}
	}
	slices.SortStableFunc(sets, func(a, b *Dataset) int {
		return slices.Index(BuiltIn(), a.Name) - slices.Index(BuiltIn(), b.Name)
	})
	return sets, nil
}

func readCorpus(path string) ([]*Dataset, error) {
	files, done, err := corpus.OpenFolder(path)
	if err != nil {
		return nil, err
	}
	defer done()
	return readLayout(files)
}

func readLayout(files fs.FS) ([]*Dataset, error) {
	root := mohlerRoot(files)
	if root == "" {
		return readSemEval(files)
	}
	d, err := readMohler(files, root, meanScore)
	if err != nil {
		return nil, err
	}
	return []*Dataset{d}, nil
}

// released reports whether d is one of the published corpora, unchanged, and says who made it.
func released(d *Dataset) (credit string, ok bool) {
	const (
		semevalCredit = "SemEval-2013 Task 7 (Dzikovska et al., 2013), " +
			"collected by Myroslava Dzikovska and Rodney Nielsen; CC BY-SA 3.0"
		mohlerCredit = "the Texas data set (Mohler, Bunescu and Mihalcea, 2011), scored by two human graders"
	)
	switch d.Name {
	case "scientsbank":
		return semevalCredit, d.fingerprint() == "d87ac280946394f53d45e422d453e8352e4797cb94536837ebe26783206c9b36"
	case "beetle":
		return semevalCredit, d.fingerprint() == "79ee41db65454181d80518ba4f18b6f3070db6ec4667aadf049c552b82cbc876"
	case "mohler":
		return mohlerCredit, d.fingerprint() == "31b468a432226bf71d778633ac9362b6da93da86e1e6502798294a917476cdf6"
	}
	return "", false
}
