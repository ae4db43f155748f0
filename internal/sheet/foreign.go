package sheet

import (
	"archive/zip"
	"io"
	"io/fs"
	"net/http"
	"strings"

	"runexp/internal/advice"
)

// This file says what a file is that people may take for a sheet of answers.

const (
	saveAsSheet = "open it, and save or export it as .xlsx or CSV"
	needsSheet  = "runexp reads typed answers from a spreadsheet, so export or copy them to .xlsx or CSV"
)

func (s *Sheet) foreign(what, remedy string) error {
	return advice.Errorf("%s is %s; %s", s.file(), what, remedy)
}

// refuseSignature goes by a file's first 16 bytes.
func (s *Sheet) refuseSignature(start []byte) error {
	switch http.DetectContentType(start) {
	case "application/pdf":
		return s.foreign("a PDF", needsSheet)
	case "image/png", "image/jpeg", "image/gif", "image/webp": // not BMP, whose signature starts a header such as "BMI"
		return s.foreign("an image", needsSheet)
	}
	switch {
	case string(start[4:12]) == "ftypheic": // a phone's photo
		return s.foreign("an image", needsSheet)
	case string(start[:4]) == "\xd0\xcf\x11\xe0":
		return s.foreign("an old .xls workbook or .doc document, or has a password", "save it as a plain .xlsx")
	}
	return nil
}

// refuseArchive goes by the parts of a zip archive, which many formats are. It passes one that may be a workbook.
func (s *Sheet) refuseArchive(archive *zip.Reader) error {
	has := func(part string) bool {
		_, err := fs.Stat(archive, part)
		return err == nil
	}
	switch {
	case has("word"):
		return s.foreign("a Word document", needsSheet)
	case has("ppt"):
		return s.foreign("a PowerPoint presentation", needsSheet)
	case has("xl/workbook.bin"):
		return s.foreign("a binary Excel workbook (.xlsb)", saveAsSheet)
	case has("xl"), has("[Content_Types].xml"):
		return nil
	case has("Index/Document.iwa"):
		return s.foreign("a file of Apple's Numbers or Pages", saveAsSheet)
	case strings.HasSuffix(mediaType(archive), "opendocument.spreadsheet"):
		return s.foreign("an OpenDocument spreadsheet (.ods)", saveAsSheet)
	case strings.Contains(mediaType(archive), "opendocument"):
		return s.foreign("an OpenDocument text or presentation", needsSheet)
	}
	return s.foreign("a zip archive", "unpack it, and choose the .xlsx or CSV file that has the answers")
}

// mediaType returns the one that an OpenDocument file states, or "".
func mediaType(archive *zip.Reader) string {
	f, err := archive.Open("mimetype")
	if err != nil {
		return ""
	}
	defer func() { _ = f.Close() }()
	text, _ := io.ReadAll(io.LimitReader(f, 100))
	return string(text)
}
