package sheet_test

import (
	"path/filepath"
	"testing"

	"runexp/internal/sheet"
	. "runexp/internal/testenv"
)

func openIn(t *testing.T, encoding sheet.Encoding, text string) (*sheet.Sheet, error) {
	return encoding.Open(Write(t, filepath.Join(t.TempDir(), "f.csv"), text), hasIDAndGrade)
}

const utf16Text = "i\x00d\x00,\x00g\x00r\x00a\x00d\x00e\x00\n\x001\x00,\x00o\x00k\x00"

func TestANamedEncodingIsForFilesThatAreNotUTF8(t *testing.T) {
	for _, c := range [][3]string{
		{"windows-1252", "id;grade\r\n1;\x93caf\xe9\x94 \x96 2 \x80\r\n", "“café” – 2 €"},
		{"Latin1", "{\"id\":1,\"grade\":\"\xe9\"}", "é"},
		{"windows-1251", "id,grade\n1,\xe4\xe0", "да"},
		{"shift_jis", "id,grade\n1,\x93\x64", "電"},
		{"iso-2022-jp", "id,grade\n1,\x1b$BEE\x1b(B", "電"},
		{"utf-16le", utf16Text, "ok"},
		{"windows-1252", "\xff\xfe" + utf16Text, "ok"},
		{"windows-1252", "id,grade\n1,café", "café"},
		{"windows-1252", "\ufeffid,grade\n1,café", "café"},
		{"shift_jis", "\ufeffid,grade\n1,a\ufffd", "a\ufffd"},
		{"", "id,grade\n1,a\x00é", "a\x00é"},
	} {
		Equal(t, c[0], Must(openIn(t, sheet.Encoding(c[0]), c[1]))(t).Cell(0, 1), c[2])
	}
}

func TestNoEncodingIsGuessed(t *testing.T) {
	const western = "id,grade\n1,caf\xe9\n"
	Fails(t, Err(openIn(t, "", western)), "f.csv is not UTF-8 text, at line 2", "--encoding")
	Fails(t, Err(openIn(t, "windows-1252", "\ufeff"+western)), "f.csv is not UTF-8")
	Fails(t, Err(openIn(t, "", utf16Text)), "f.csv: no column is named id", `i\x00d\x00`)
	Fails(t, Err(openIn(t, "utf-8", western)), "f.csv:2: this is not utf-8 text")
	Fails(t, Err(openIn(t, "shift_jis", western)), "f.csv:2: this is not shift_jis text")
	Fails(t, Err(openIn(t, "ansi", western)), `no encoding is named "ansi"`)
}
