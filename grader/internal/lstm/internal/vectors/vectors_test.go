package vectors

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	. "runexp/internal/testenv"
	"runexp/models"
)

// The elements of these vectors have a root mean square of 2.
const plain = "gap 2 -2\nbulb -2 2\n"

func read(t *testing.T, text string) (*File, error) {
	return parse(t.Context(), strings.NewReader(text), 100)
}

func encode(table Table, text string) [][]float32 {
	vectors, _ := table.Encode(text, 100)
	return vectors
}

func TestEachFormOfAFileGivesTheSameVectors(t *testing.T) {
	for name, text := range map[string]string{
		"plain":              plain,
		"word2vec":           "2 2\ngap 2.0 -2e0 \nbulb -2 2 \n",
		"CRLF and a BOM":     "\ufeff2 2\r\ngap 2 -2\r\n\r\nbulb -2 2",
		"tabs":               "gap\t2\t-2\nbulb\t-2  2\n",
		"tokens with spaces": ". . . 9 9\ngap in 9 9\ngap\u00a0. 9 9\n\u0085 9 9\n" + plain,
		"other spellings":    "gap. 9 9\nGap 2 -2\ngap 9 9\nbulb -2 2\n",
		"not UTF-8":          "gap\xe9 9 9\n" + plain,
		"a number as a word": "7 2 2\n" + plain,
	} {
		Equal(t, name, encode(Must(read(t, text))(t), "Bulb, gap!"), [][]float32{{-1, 1}, {1, -1}})
	}
}

func TestABadFileIsRefused(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"", "no vector for a word"},
		{plain + "ice 1\n", `line 3: "ice" is followed by 1 numbers, but the first line gives vectors of 2`},
		{plain + "ice 1 2 3\n", `line 3: "ice" is followed by 3 numbers`},
		{plain + "ice\n", "line 3: it does not end in a finite number"},
		{plain + "ice NaN 1\n", `line 3: "NaN" is not a finite number`},
		{plain + "ice 1e99 1\n", `line 3: "1e99" is not a finite number`},
		{"2 3\n" + plain, "line 2"},
		{"3 2\n" + plain, "promises 3 vectors, but it has 2"},
		{"PK\x03\x04\x14\x00", "unpack an archive"},
		{"gap" + strings.Repeat(" 1", maxWidth+1), "the limit is 4096"},
		{plain + strings.Repeat("x", maxLine+1), "line 3 is longer than"},
	} {
		Fails(t, Err(read(t, c.text)), c.want)
	}
}

// endless is a file that has no end.
type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, plain), nil }

func TestOnlyTheTopOfAHugeFileIsRead(t *testing.T) {
	top := Must(parse(t.Context(), endless{}, 2))(t)
	whole := Must(parse(t.Context(), strings.NewReader(plain), 2))(t)
	Equal(t, "partial", []bool{top.Partial, whole.Partial}, []bool{true, false})
	Equal(t, "digest", top.Digest, whole.Digest)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	Equal(t, "cancelled", errors.Is(Err(parse(ctx, endless{}, math.MaxInt)), context.Canceled), true)
}

func TestTheDigestFollowsTheVectorsAndNotTheLineEndings(t *testing.T) {
	digest := func(text string) string { return Must(read(t, text))(t).Digest }
	// It is what sha256sum gives for the file.
	Equal(t, "digest", digest(plain), "5072dd8fc4587d2e7046ee17ecced76fec0fecbc4fd84f1c9f312ed621554fe5")
	Equal(t, "CRLF", digest(strings.ReplaceAll(plain, "\n", "\r\n")), digest(plain))
	Equal(t, "another number", digest("gap 2 -2\nbulb -2 3\n") == digest(plain), false)
}

func TestUnknownWordsBlanksAndLongTexts(t *testing.T) {
	f := Must(read(t, plain))(t)
	unknown := encode(f, "ice ICE water")
	Equal(t, "the same word", unknown[0], unknown[1])
	Equal(t, "another word", slices.Equal(unknown[0], unknown[2]), false)
	Equal(t, "no word", encode(f, " ?! "), [][]float32{{0, 0}})
	vectors, truncated := f.Encode("gap bulb gap", 2)
	Equal(t, "a long text", []any{vectors, truncated}, []any{[][]float32{{1, -1}, {-1, 1}}, true})
}

func TestACheckpointGivesEachTokenItsRow(t *testing.T) {
	checkpoint := Must(models.Open(t.Context(), models.Source{Name: Path("tiny-bert")}))(t)
	table := Must(OfCheckpoint(t.Context(), checkpoint))(t)
	want := JSON[struct{ Rows [][]float32 }](t, "lstm.json").Rows
	got := encode(table, "a gap")
	Equal(t, "tokens and width", []int{len(got), table.Width()}, []int{len(want), len(want[0])})
	within := func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 }
	if !slices.EqualFunc(slices.Concat(got...), slices.Concat(want...), within) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(plain)
	f.Add("2 2\r\n. . . 1e38 0\r\nGap 1e-45 0\r\n")
	f.Add("gap 0 0")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := read(t, text)
		if err != nil {
			return
		}
		for _, vector := range encode(file, text) {
			Equal(t, "width", len(vector), file.Width())
			for _, x := range vector {
				if math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) {
					t.Fatalf("a vector is %v", vector)
				}
			}
		}
	})
}
