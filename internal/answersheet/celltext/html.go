package celltext

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"runexp/internal/lists"
)

// This file reads what a rich text editor wrote as plain text.

// paragraphs matches the output of a rich text editor, and not an answer that only mentions a tag.
var paragraphs = regexp.MustCompile(`(?s)^<(p|div)[ >].*</(p|div|ul|ol)>$`)

// IsHTML reports whether a rich text editor wrote a cell.
func IsHTML(cell string) bool { return paragraphs.MatchString(cell) }

// OfHTML returns the text of some markup, on one line.
func OfHTML(markup string) string { return Collapse(withoutTags(markup)) }

func withoutTags(markup string) string {
	var text strings.Builder
	tokens := html.NewTokenizer(strings.NewReader(markup))
	for {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			return text.String()
		}
		token := tokens.Token()
		if kind == html.TextToken {
			text.WriteString(token.Data)
		} else if slices.Contains([]string{"p", "div", "br", "li", "td"}, token.Data) {
			text.WriteByte('\n')
		}
	}
}

// withIndentation puts a text on one line, unless an editor has indented some of its lines, as those of a program are.
func withIndentation(text string) string {
	lines := lists.Filter(strings.Split(text, "\n"), func(line string) bool { return strings.TrimSpace(line) != "" })
	isIndented := func(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, " "), "\u00a0") }
	if len(lines) < 2 || !slices.ContainsFunc(lines[1:], isIndented) {
		return Collapse(text)
	}
	return strings.TrimSpace(strings.ReplaceAll(strings.Join(lines, "\n"), "\u00a0", " "))
}

// AnswerOfHTML returns a student's text or, if there is none, a mark for each image or recording.
func AnswerOfHTML(markup string) string {
	if text := withIndentation(withoutTags(withScripts(markup))); text != "" {
		return text
	}
	return mediaMarks(markup)
}

var (
	// script captures the digit before a superscript or subscript, its tag, its content, and the digit after it.
	script        = regexp.MustCompile(`(?s)(\d?)<(sup|sub)(?:\s[^>]*)?>(.*?)</su[pb]>(\d?)`)
	ordinalEnding = regexp.MustCompile(`^(st|nd|rd|th|er|re|ème|[ºª°®™])$`)
	oneTerm       = regexp.MustCompile(`^([-−]?\d+|\pL|[-−+])$`)
	digit         = regexp.MustCompile(`\d`)
)

// withScripts writes ^ before a superscript, and _ before a subscript that would run into a number. So H2O and 1st
// stay as they are.
func withScripts(markup string) string {
	return script.ReplaceAllStringFunc(markup, func(match string) string {
		parts := script.FindStringSubmatch(match)
		before, tag, content, after := parts[1], parts[2], parts[3], parts[4]
		text := Collapse(withoutTags(content))
		changesNumber := before+after != "" && digit.MatchString(text)
		if text == "" || ordinalEnding.MatchString(text) || tag == "sub" && !changesNumber {
			return match
		}
		if after != "" || !oneTerm.MatchString(text) {
			content = "(" + content + ")"
		}
		if tag == "sub" {
			return before + "_" + content + after
		}
		return before + "^" + content + after
	})
}

// mediaMarks has a digest of each file's address, so that two students' images are not the same answer.
func mediaMarks(markup string) string {
	var marks []string
	tokens := html.NewTokenizer(strings.NewReader(markup))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		token := tokens.Token()
		if kind == html.EndTagToken || kind == html.TextToken ||
			!slices.Contains([]string{"img", "video", "audio", "iframe"}, token.Data) {
			continue
		}
		attributes := map[string]string{}
		for _, a := range token.Attr {
			attributes[a.Key] = a.Val
		}
		marks = append(marks, Collapse("[media "+Digest(attributes["src"], 4)+"] "+attributes["alt"]))
	}
	return strings.Join(marks, " ")
}

var mediaMark = regexp.MustCompile(`^\[media [0-9a-f]{8}\]`)

// IsMedia reports whether a text from AnswerOfHTML has only marks for images or recordings.
func IsMedia(text string) bool { return mediaMark.MatchString(text) }
