package corpus

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/lists"
)

// Layouts says which folders are read.
const Layouts = "SemEval's layout is training/3way/CORPUS/*.xml and test/3way/CORPUS/test-unseen-*/*.xml, " +
	"and SAF's is training, unseen_answers and unseen_questions, each with *.xml or LANGUAGE/*.xml"

// maxFolder is the most bytes in a folder's XML files together.
const maxFolder = 512 << 20

// IsFolder reports whether a path is a folder, or a zip of one.
func IsFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && (info.IsDir() || strings.EqualFold(filepath.Ext(name), ".zip"))
}

// OpenFolder opens a folder or a zip. Call done after reading it.
func OpenFolder(name string) (files fs.FS, done func(), err error) {
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return os.DirFS(name), func() {}, nil
	}
	archive, err := zip.OpenReader(name)
	if _, isUnread := errors.AsType[*fs.PathError](err); isUnread {
		return nil, nil, err
	}
	if err != nil {
		return nil, nil, advice.Errorf("this zip archive is damaged or cut short%s; download it again",
			advice.Detailf(" (%v)", err))
	}
	return archive, func() { _ = archive.Close() }, nil
}

// A place is what a file's path says. The part is one of SemEval's corpora, or one of SAF's languages.
type place struct{ file, part, split string }

// foldersOf returns the folders above an XML file, in lower case. It returns nil for any other file, or a hidden one.
func foldersOf(file string) []string {
	parts := strings.Split(strings.ToLower(file), "/")
	folders, name := parts[:len(parts)-1], parts[len(parts)-1]
	if path.Ext(name) != ".xml" || strings.HasPrefix(name, ".") {
		return nil
	}
	return folders
}

// placeOf reads a path in SemEval's layouts, or in SAF's: SPLIT/*.xml or SPLIT/LANGUAGE/*.xml.
func placeOf(file string) (p place, ok bool) {
	if name, split, _ := SemEvalPlace(file); name != "" {
		return place{file: file, part: name, split: split}, true
	}
	safSplits := map[string]string{"training": "train", "unseen_answers": "ua", "unseen_questions": "uq"}
	folders := foldersOf(file)
	n := len(folders)
	if n >= 1 && safSplits[folders[n-1]] != "" {
		return place{file: file, split: safSplits[folders[n-1]]}, true
	}
	if n >= 2 && safSplits[folders[n-2]] != "" {
		return place{file: file, part: folders[n-1], split: safSplits[folders[n-2]]}, true
	}
	return place{}, false
}

// findPlaces lists a corpus's files. Either all of them have a part, or none has.
func findPlaces(files fs.FS) (places []place, err error) {
	var size int64
	err = fs.WalkDir(files, ".", func(file string, entry fs.DirEntry, err error) error {
		p, ok := placeOf(file)
		if err != nil || entry.IsDir() || !ok {
			return err
		}
		if p.split == "" {
			return fmt.Errorf("%s: a test set's folder must be test-unseen-answers, -questions or -domains", file)
		}
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		if size > maxFolder {
			return fmt.Errorf("the limit is %d MB of XML", maxFolder>>20)
		}
		places = append(places, p)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(places) == 0 {
		return nil, advice.Errorf("this is a zip archive or a folder, and not a sheet; unpack or open it, and choose the "+
			".xlsx or CSV file that has the answers%s", advice.Detail(" (no questions found as a corpus: "+Layouts+")"))
	}
	if len(partsOf(places)) > 1 {
		for i := range places {
			places[i].part = cmp.Or(places[i].part, "other")
		}
	}
	return places, nil
}

func partsOf(places []place) []string {
	return slices.Sorted(slices.Values(lists.Distinct(places, func(p place) string { return p.part })))
}

// Parts returns the names of a folder's parts, or just "" if it is not divided.
func Parts(name string) ([]string, error) {
	files, done, err := OpenFolder(name)
	if err != nil {
		return nil, err
	}
	defer done()
	places, err := findPlaces(files)
	return partsOf(places), err
}

// ReadFolder returns the answers of one part of a folder or a zip, or of all for the part "".
func ReadFolder(name, part string) (*Table, error) {
	files, done, err := OpenFolder(name)
	if err != nil {
		return nil, err
	}
	defer done()
	places, err := findPlaces(files)
	if err != nil {
		return nil, err
	}
	var questions []questionFile
	for _, p := range places {
		if part != "" && !strings.EqualFold(p.part, part) {
			continue
		}
		q, err := ReadQuestion(files, p.file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.file, err)
		}
		questions = append(questions, questionFile{Question: q, place: p})
	}
	if questions == nil {
		return nil, fmt.Errorf("it has no such part; its parts are %q", partsOf(places))
	}
	return questionTable(questions)
}
