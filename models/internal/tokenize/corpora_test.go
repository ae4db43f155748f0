package tokenize

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"

	. "runexp/internal/testenv"
)

func TestRealTokenizersGiveHuggingFacesTokens(t *testing.T) {
	all := readFamilies(t)
	for id, want := range all.Hub {
		t.Run(id, func(t *testing.T) {
			tokenizer := parseFromHub(t, id)
			all.check(t, tokenizer, want)
			for file, count := range all.Corpora {
				t.Run(file, func(t *testing.T) {
					texts := corpusTexts(t, NeedData(t, path.Dir(file), path.Base(file)))
					Equal(t, "texts", len(texts), count)
					Equal(t, "checksum", checksum(tokenizer, texts), want.SHA256[file])
				})
			}
		})
	}
}

func checksum(tokenizer *Tokenizer, texts []string) string {
	var lines []byte
	for _, text := range texts {
		lines = fmt.Appendln(lines, strings.Trim(fmt.Sprint(tokenizer.Encode(text)), "[]"))
	}
	return fmt.Sprintf("%x", sha256.Sum256(lines))
}

// corpusTexts returns every distinct text of a file in order, with the white space that it has there.
func corpusTexts(t *testing.T, file string) (texts []string) {
	switch path.Ext(file) {
	case ".csv":
		texts = slices.Concat(Must(csv.NewReader(strings.NewReader(Read(t, file))).ReadAll())(t)...)
	case ".xml":
		texts = xmlTexts(t, Read(t, file))
	case ".zip":
		archive := Must(zip.OpenReader(file))(t)
		for _, member := range archive.File {
			if path.Ext(member.Name) == ".xml" {
				texts = append(texts, xmlTexts(t, string(Must(fs.ReadFile(archive, member.Name))(t)))...)
			}
		}
		Check(t, archive.Close())
	}
	slices.Sort(texts)
	return slices.DeleteFunc(slices.Compact(texts), func(text string) bool { return strings.Trim(text, " \t\r\n") == "" })
}

func xmlTexts(t *testing.T, document string) (texts []string) {
	decoder := xml.NewDecoder(strings.NewReader(document))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		}
		Check(t, err)
		if text, ok := token.(xml.CharData); ok {
			texts = append(texts, string(text))
		}
	}
}
