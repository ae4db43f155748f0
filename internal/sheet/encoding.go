package sheet

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"runexp/internal/advice"
)

// An Encoding is the WHATWG name of an encoding, or "" for UTF-8. It is for text files that are not UTF-8.
type Encoding string

// Check refuses a name that is no encoding's.
func (e Encoding) Check() error {
	_, err := e.decoder()
	return err
}

func (e Encoding) decoder() (transform.Transformer, error) {
	if e == "" {
		return transform.Nop, nil
	}
	named, err := htmlindex.Get(string(e))
	if err != nil {
		return nil, advice.Errorf("no encoding is named %q; %s", e,
			advice.Encoding.Hint("give a WHATWG name, such as windows-1252, shift_jis or gbk"))
	}
	return named.NewDecoder(), nil
}

// decode returns a file's text as UTF-8.
func (s *Sheet) decode(raw []byte) ([]byte, error) {
	decoder, err := s.encoding.decoder()
	if err != nil {
		return nil, err
	}
	if utf8.Valid(raw) && utf8.RuneCount(raw) < len(raw) { // as runexp's own output beside the user's files may be
		decoder = transform.Nop
	}
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(decoder), encoding.UTF8Validator), raw)
	if err != nil {
		return nil, advice.Errorf("%s is not UTF-8 text, at line %d; save it as CSV UTF-8, or %s "+
			"(Excel in western Europe writes windows-1252)",
			s.file(), lastLine(text), advice.Encoding.Hint("name its encoding with --encoding"))
	}
	// A decoder gives no error for bytes that are not valid. It puts this character in their place.
	replacement := []byte("\ufffd")
	if before, _, found := bytes.Cut(text, replacement); found && s.encoding != "" && !bytes.Contains(raw, replacement) {
		return nil, advice.Errorf("%s: this is not %s text; %s",
			s.line(lastLine(before)), s.encoding, advice.Encoding.Hint("name another encoding"))
	}
	return text, nil
}

// lastLine returns the number of the line on which a text ends.
func lastLine(text []byte) int { return 1 + bytes.Count(text, []byte("\n")) }
