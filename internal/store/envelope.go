package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
)

// The envelope round a record lets a reader tell a newer format, and a changed byte, from a good record.
// It is matched as text, so that a record is parsed only once.
var envelope = regexp.MustCompile(`^\{"version":(\d+),(?:"checksum":"(\w+)","record":)?`)

func checksum(record []byte) string {
	sum := sha256.Sum256(record)
	return fmt.Sprintf("%x", sum[:8])
}

// Encode returns a record as JSON, in an envelope with its format's version and its checksum.
func Encode(record any, version int) ([]byte, error) {
	text, err := json.Marshal(record)
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, "{\"version\":%d,\"checksum\":%q,\"record\":%s}\n", version, checksum(text), text), nil
}

// VersionOf returns that of a record's format, or 0 if the text is no record.
func VersionOf(text []byte) int {
	match := envelopeOf(text)
	if match == nil {
		return 0
	}
	version, _ := strconv.Atoi(string(match[1])) // too many digits give the largest number
	return version
}

func envelopeOf(text []byte) [][]byte {
	const longest = 100
	return envelope.FindSubmatch(text[:min(len(text), longest)])
}

// Decode reads what Encode wrote, up to some version. The file's name is for errors.
func Decode[T any](file string, text []byte, newest int) (*T, error) {
	damaged := fmt.Errorf("%s %w", file, ErrDamaged)
	match := envelopeOf(text)
	if match == nil {
		return nil, damaged
	}
	if version := VersionOf(text); version > newest {
		return nil, fmt.Errorf("%s has format version %d, and this runexp reads up to %d; upgrade it", file, version, newest)
	}
	text = bytes.TrimSuffix(bytes.TrimSpace(text[len(match[0]):]), []byte("}"))
	record := new(T)
	if string(match[2]) != checksum(text) || json.Unmarshal(text, record) != nil {
		return nil, damaged
	}
	return record, nil
}
