package train

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"unsafe"

	"runexp/internal/atomicfile"
	"runexp/internal/compute"
)

// A snapshot file is the magic, a header's length and the header, buffers as
// little-endian float32, and the CRC-32 of all that. It is a cache: what is lost
// or damaged can be trained again.
const (
	snapshotMagic = "runexp weights 1"
	maxHeader     = 1 << 26
)

// Save writes the current weights to a file.
func (t *Trainer) Save(path string) error { return t.writeFile(path, nil, t.model.Params().Value) }

// Restore sets the weights to those that Save wrote. If it fails they are undefined.
func (t *Trainer) Restore(path string) error {
	_, err := t.readFile(path, t.model.Params().Value)
	return err
}

// Export writes the current weights, the config and the tokenizer as a Hugging Face folder.
func (t *Trainer) Export(dir string) error { return t.model.Export(dir) }

type stateHeader struct {
	At    position
	Notes any
}

// SaveState writes all that Resume needs, with the caller's own notes as JSON.
func (t *Trainer) SaveState(path string, notes any) error {
	header, err := json.Marshal(stateHeader{t.at, notes})
	if err != nil {
		return err
	}
	return t.writeFile(path, header, t.state()...)
}

func (t *Trainer) state() []compute.Buffer {
	return []compute.Buffer{t.model.Params().Value, t.m, t.v, t.learning.Adapters, t.mean}
}

// RestoreState reads what SaveState wrote. If it fails the weights are undefined.
func (t *Trainer) RestoreState(path string, s Settings, notes any) error {
	if err := t.prepare(s); err != nil {
		return err
	}
	text, err := t.readFile(path, t.state()...)
	if err != nil {
		return err
	}
	header := stateHeader{Notes: notes}
	err = json.Unmarshal(text, &header)
	t.at = header.At
	return err
}

func (t *Trainer) writeFile(path string, header []byte, buffers ...compute.Buffer) error {
	return atomicfile.Stream(path, func(f *os.File) error {
		sum := crc32.NewIEEE()
		w := io.MultiWriter(f, sum)
		_, err := w.Write(append(binary.LittleEndian.AppendUint32([]byte(snapshotMagic), uint32(len(header))), header...))
		if err == nil {
			err = inStretches(buffers, func(b compute.Buffer, values []float32, raw []byte) error {
				if err := t.device.Read(values, b); err != nil {
					return err
				}
				_, err := w.Write(raw)
				return err
			})
		}
		if err != nil {
			return err
		}
		return binary.Write(f, binary.LittleEndian, sum.Sum32())
	})
}

func (t *Trainer) readFile(path string, buffers ...compute.Buffer) (header []byte, err error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	var start struct {
		Magic  [len(snapshotMagic)]byte
		Length uint32
	}
	sum, damaged := crc32.NewIEEE(), fmt.Errorf("%s is damaged", path)
	r := io.TeeReader(f, sum)
	if binary.Read(r, binary.LittleEndian, &start) != nil || string(start.Magic[:]) != snapshotMagic || start.Length > maxHeader {
		return nil, damaged
	}
	header = make([]byte, start.Length)
	_, err = io.ReadFull(r, header)
	var saved uint32
	err = errors.Join(err, inStretches(buffers, func(b compute.Buffer, values []float32, raw []byte) error {
		_, err := io.ReadFull(r, raw)
		t.device.Write(b, values)
		return err
	}), binary.Read(f, binary.LittleEndian, &saved))
	if err != nil || saved != sum.Sum32() {
		return nil, damaged
	}
	return header, nil
}

// inStretches passes buffers through host memory, which do sees both as numbers and as bytes.
func inStretches(buffers []compute.Buffer, do func(b compute.Buffer, values []float32, raw []byte) error) error {
	values := make([]float32, min(buffers[0].Len, 1<<18))
	for _, b := range buffers {
		for lo := 0; lo < b.Len; lo += len(values) {
			n := min(len(values), b.Len-lo)
			if err := do(b.Slice(lo, lo+n), values[:n], unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), 4*n)); err != nil {
				return err
			}
		}
	}
	return nil
}
