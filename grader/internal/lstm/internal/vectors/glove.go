package vectors

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"runexp/internal/rng"
	"runexp/internal/scheme"
)

// The limits of a file.
const (
	maxLine    = 1 << 20 // bytes
	maxWidth   = 4096
	maxNumbers = 1 << 30 // of all the vectors that are read: 4 GB
)

const formatHint = "each line must be a word and then its numbers, as plain text; unpack an archive first"

// A File has the vectors of a text file in GloVe's format: on each line a token, and then its numbers.
type File struct {
	// Digest covers the lines that were read, whatever their line endings.
	Digest string
	// Partial says that the file has more lines than were read.
	Partial bool

	width    int
	words    map[string][]float32
	read     int // the vectors so far, including those that no word of a text can match
	declared int // the vectors that a word2vec header promises, or 0
}

// ReadFile reads up to maxWords vectors from the top of a file, which is where the commonest words are.
func ReadFile(ctx context.Context, path string, maxWords int) (*File, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = source.Close() }() // it was only read
	f, err := parse(ctx, source, maxWords)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func parse(ctx context.Context, source io.Reader, maxWords int) (*File, error) {
	f := &File{words: map[string][]float32{}}
	lines := bufio.NewScanner(transform.NewReader(source, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLine)
	digest := sha256.New()
	var kept [][]float32
	number := 1
	for ; lines.Scan(); number++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		// Other white space, such as a no-break space, is part of a token in published files.
		fields := strings.FieldsFunc(lines.Text(), func(r rune) bool { return r == ' ' || r == '\t' })
		if len(fields) == 0 || f.readHeader(fields) {
			continue
		}
		if f.read == maxWords {
			f.Partial = true
			break
		}
		token, vector, err := f.readVector(fields)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		_, _ = fmt.Fprintf(digest, "%s\n", lines.Bytes())
		if f.add(token, vector) {
			kept = append(kept, vector)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return nil, fmt.Errorf("line %d is longer than %d bytes; %s", number, maxLine, formatHint)
	}
	if err := lines.Err(); err != nil {
		return nil, err
	}
	if f.declared > 0 && f.declared != f.read && !f.Partial {
		return nil, fmt.Errorf("its first line promises %d vectors, but it has %d; "+
			"fetch the file again, or delete that line", f.declared, f.read)
	}
	if len(kept) == 0 {
		return nil, fmt.Errorf("it has no vector for a word; %s", formatHint)
	}
	rescale(kept)
	f.Digest = fmt.Sprintf("%x", digest.Sum(nil))
	return f, nil
}

// readHeader reports whether a line is the first, and is word2vec's: the number of vectors, and their length.
func (f *File) readHeader(fields []string) bool {
	if f.width > 0 || len(fields) != 2 {
		return false
	}
	count, countErr := strconv.Atoi(fields[0])
	width, widthErr := strconv.Atoi(fields[1])
	if countErr != nil || widthErr != nil || count < 1 || width < 1 {
		return false
	}
	f.declared = count
	f.width = width
	return true
}

// readVector takes the numbers at a line's end for the vector, and the rest for the token, which may have spaces.
func (f *File) readVector(fields []string) (token string, vector []float32, err error) {
	numbers := make([]float32, len(fields))
	first := len(fields)
	for first > 1 {
		x, err := strconv.ParseFloat(fields[first-1], 32)
		if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
			break
		}
		first--
		numbers[first] = float32(x)
	}
	token = strings.Join(fields[:first], " ")
	vector = numbers[first:]
	if f.width == 0 {
		f.width = len(vector)
	}
	f.read++
	switch {
	case len(vector) == 0:
		return "", nil, fmt.Errorf("it does not end in a finite number; %s", formatHint)
	case len(vector) < f.width && first > 1:
		return "", nil, fmt.Errorf("%.40q is not a finite number; mend or delete the line", fields[first-1])
	case len(vector) != f.width:
		return "", nil, fmt.Errorf("%.40q is followed by %d numbers, but the first line gives vectors of %d; "+
			"mend or delete one of the two", token, len(vector), f.width)
	case f.width > maxWidth:
		return "", nil, fmt.Errorf("it has %d numbers, and the limit is %d; use shorter vectors", f.width, maxWidth)
	case f.read*f.width > maxNumbers:
		return "", nil, fmt.Errorf("the vectors take more than 4 GB; set lstm.max_words to %d or less", f.read-1)
	}
	return token, vector, nil
}

// add reports whether it keeps a vector. It keeps those of single words, and of several spellings the first.
func (f *File) add(token string, vector []float32) bool {
	words := scheme.Words(token)
	if len(words) != 1 || f.words[words[0]] != nil {
		return false
	}
	// Words drops punctuation, but the vector of "'s" or "gap." is not that of "s" or "gap".
	if strings.ToLower(norm.NFKC.String(token)) != words[0] {
		return false
	}
	f.words[strings.Clone(words[0])] = vector // the clone lets go of the line
	return true
}

// Width implements Table.
func (f *File) Width() int { return f.width }

// Encode implements Table. A token is a run of letters and digits, in lower case.
func (f *File) Encode(text string, maxTokens int) (vectors [][]float32, truncated bool) {
	words := scheme.Words(text)
	if len(words) == 0 {
		return blank(f.width), false
	}
	for _, word := range words[:min(len(words), maxTokens)] {
		vectors = append(vectors, f.vector(word))
	}
	return vectors, len(words) > maxTokens
}

// vector gives a word that the file lacks a random vector of its own, so that it still matches itself in a reference.
func (f *File) vector(word string) []float32 {
	if vector, ok := f.words[word]; ok {
		return vector
	}
	random := rng.New(0, "unknown word", word)
	vector := make([]float32, f.width)
	for i := range vector {
		vector[i] = float32(random.NormFloat64())
	}
	return vector
}
