package models

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"runexp/internal/compute/cpu"
	. "runexp/internal/testenv"
)

func TestExportsWithAndWithoutDigestsOpen(t *testing.T) {
	for name, digests := range map[string]int{"model-v1": 0, "model-v2": 0, "model-v1-sha256": 3} {
		Equal(t, name, len(open(t, Path(name)).Metadata.SHA256), digests)
	}
}

func TestTheDigestsDoNotChangeTheNamesOfRuns(t *testing.T) {
	Equal(t, "digest", open(t, Path("model-v1-sha256")).Digest, open(t, Path("model-v1")).Digest)
}

func TestAChangedFileOfAnExportIsRefusedByName(t *testing.T) {
	weights := []byte(Read(t, Path("model-v1-sha256", weightsFile)))
	weights[len(weights)/2] ^= 1
	// Each of these files is still well formed.
	for file, content := range map[string]string{
		weightsFile:   string(weights),
		configFile:    strings.Replace(Read(t, Path("model-v1-sha256", configFile)), `heads": 2`, `heads": 4`, 1),
		tokenizerFile: Read(t, Path("model-v1-sha256", tokenizerFile)) + "\n",
	} {
		dir := Copy(t, "model-v1-sha256")
		Write(t, filepath.Join(dir, file), content)
		Fails(t, Err(Open(t.Context(), Source{Name: dir})), dir, file+" is damaged", "export the model again")
	}
}

func TestANewExportRecordsItsDigests(t *testing.T) {
	d := cpu.Open(cpu.Options{})
	defer d.Close()
	c := open(t, Path("model-v1"))
	m := Must(c.Load(t.Context(), d, nil))(t)
	defer m.Close()
	dir := t.TempDir()
	Check(t, m.Reset(1))
	Check(t, m.Export(dir))
	Check(t, c.Metadata.Write(dir))
	Equal(t, MetadataFile, Read(t, dir, MetadataFile), Read(t, Path("model-v1-sha256", MetadataFile)))
}

func TestWriteRecordsOnlyTheFilesThatAreThere(t *testing.T) {
	g := open(t, Path("model-v1-sha256")).Metadata
	empty := t.TempDir()
	Check(t, g.Write(empty))
	Equal(t, "with no files", Read(t, empty, MetadataFile), Read(t, Path("model-v1", MetadataFile)))

	dir := Copy(t, "model-v1-sha256")
	Check(t, os.Remove(filepath.Join(dir, weightsFile)))
	Check(t, g.Write(dir))
	Lacks(t, Read(t, dir, MetadataFile), weightsFile)
	Has(t, Read(t, dir, MetadataFile), g.SHA256[configFile], g.SHA256[tokenizerFile])
}

func TestGradeOfKnowsOnlyNLIClassesAndThreeWayGrades(t *testing.T) {
	for class, want := range map[string]string{
		"ENTAILMENT": "correct", "correct": "correct",
		"Contradiction": "contradictory", "contradictory": "contradictory",
		"neutral": "incorrect", "not entailment": "incorrect", "non-entailment": "incorrect", "incorrect": "incorrect",
		"true": "", "pass": "", "irrelevant": "", "LABEL_0": "", "": "",
	} {
		Equal(t, class, GradeOf(class), want)
	}
}
