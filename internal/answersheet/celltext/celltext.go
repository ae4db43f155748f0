// Package celltext reads and compares the texts of a sheet's cells.
package celltext

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"runexp/internal/scheme"
)

// Collapse makes texts equal that differ only in white space.
func Collapse(text string) string { return strings.Join(strings.Fields(text), " ") }

// IsFilled reports whether a cell has more than white space.
func IsFilled(cell string) bool { return strings.TrimSpace(cell) != "" }

// IsNumber reports whether a text is a number, as a score is written.
func IsNumber(text string) bool {
	_, ok := scheme.Number(strings.TrimSpace(text))
	return ok
}

// Digest returns the first bytes of a text's SHA-256, in hexadecimal.
func Digest(text string, bytes int) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:bytes])
}

// Quoted lists the first few names in quotes, and counts the rest.
func Quoted(names []string) string {
	const most = 12
	text := strings.Trim(fmt.Sprintf("%.40q", names[:min(len(names), most)]), "[]")
	if len(names) > most {
		text += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return text
}
