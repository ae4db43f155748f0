package models

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"runexp/internal/atomicfile"
	"runexp/internal/hub"
	"runexp/internal/scheme"
)

// MetadataFile marks a folder that runexp exported.
const MetadataFile = "runexp.json"

// Version 2 adds further references, version 3 literal text in the template, and version 4 a prompt and its words. A
// model is written in the oldest version that can hold it.
const metadataVersion = 4

// Metadata is what grading needs besides a Hugging Face folder.
type Metadata struct {
	Version    int      `json:"version"`
	Template   Template `json:"template"`
	Labels     []string `json:"labels"`                // of each output
	Words      []string `json:"words,omitempty"`       // for each label, if the model writes text
	WordTokens []int32  `json:"word_tokens,omitempty"` // the first of each word, for other programs
	// Scales are those of the questions that it was trained on, by id; nil for classes.
	Scales map[string]scheme.Scale `json:"scales,omitempty"`
	Spread float64                 `json:"spread,omitempty"` // a regression's typical error, as a share of the scale
	// ReferenceSeed draws a question's reference. If it is nil, the first is read.
	ReferenceSeed *int64            `json:"reference_seed,omitempty"`
	AllReferences bool              `json:"all_references,omitempty"`
	Graded        map[string]Graded `json:"graded,omitempty"` // by the question's id
	Validation    []scheme.Verdict  `json:"validation"`
	// SHA256 has the digests of the config, the tokenizer and the weights, by file name.
	// Write fills it in and Open checks it. Older exports lack it.
	SHA256 map[string]string `json:"sha256,omitempty"`
}

// Graded are correct answers that serve as further references to a question with this text.
type Graded struct {
	Question string   `json:"question"`
	Answers  []string `json:"answers"`
}

// Write puts the metadata in a model's folder, with the digests of the model's files that are there.
// Call it after Model.Export.
func (m Metadata) Write(dir string) error {
	switch {
	case m.Words != nil:
		m.Version = 4
	case m.Template.hasLiteralText():
		m.Version = 3
	case m.AllReferences || len(m.Graded) > 0:
		m.Version = 2
	default:
		m.Version = 1
	}
	m.SHA256 = map[string]string{}
	for _, name := range []string{configFile, tokenizerFile, weightsFile} {
		path, exists := folder(dir).Cached(name)
		if !exists {
			continue
		}
		sum, err := hub.SHA256(path)
		if err != nil {
			return atomicfile.Failed(filepath.Join(dir, MetadataFile), err)
		}
		m.SHA256[name] = sum
	}
	return writeJSON(dir, MetadataFile, m)
}

// readMetadata reads runexp.json if the checkpoint is an export. The config says so, which spares other
// hub models a request.
func (c *Checkpoint) readMetadata(ctx context.Context, s Source) error {
	if c.config.MetadataFile == "" {
		return nil
	}
	m := new(Metadata)
	err := c.decode(ctx, MetadataFile, m)
	if m.Version > metadataVersion { // a later format may be why it did not decode
		return fmt.Errorf("%s: %s has format version %d, and this runexp reads up to %d; upgrade it",
			s.Name, MetadataFile, m.Version, metadataVersion)
	}
	if err != nil {
		return err
	}
	if part := m.damagedPart(); part != "" {
		return fmt.Errorf("%s: %s is damaged, at %s", s.Name, MetadataFile, part)
	}
	if c.Writes() != (m.Template.Prompt != "") || c.Writes() && len(m.Words) != len(m.Labels) {
		return fmt.Errorf("%s: %s is damaged, at its prompt or its words", s.Name, MetadataFile)
	}
	c.Metadata = m
	return nil
}

// damagedPart names a part of the metadata that cannot be used, or returns "".
func (m *Metadata) damagedPart() string {
	for _, id := range slices.Sorted(maps.Keys(m.Scales)) {
		if scale := m.Scales[id]; scale.Step <= 0 || scale.Check() != nil {
			return "the scale of question " + id
		}
	}
	if len(m.Labels) == 0 || len(m.Labels) > scheme.MaxClasses || m.Template.MaxTokens < MinTokens {
		return "its labels or its template"
	}
	if m.Template.Check() != nil {
		return "its template"
	}
	return ""
}

// checkDigest returns an error if the export recorded another digest for a file than sum.
func (m *Metadata) checkDigest(file, sum string) error {
	if recorded, ok := m.SHA256[file]; ok && recorded != sum {
		return fmt.Errorf("%s is damaged or was changed after the export: its SHA-256 is not the one in %s; "+
			"copy the folder again, or export the model again", file, MetadataFile)
	}
	return nil
}
