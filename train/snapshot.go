package train

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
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
func (t *Trainer) Save(path string) error {
	return WriteSnapshot(t.device, path, nil, t.model.Params().Value)
}

// Restore sets the weights to those that Save wrote. If it fails they are undefined.
func (t *Trainer) Restore(path string) error {
	_, err := ReadSnapshot(t.device, path, t.model.Params().Value)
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
	header, err := json.Marshal(stateHeader{At: t.at, Notes: notes})
	if err != nil {
		return err
	}
	return WriteSnapshot(t.device, path, header, t.state()...)
}

func (t *Trainer) state() []compute.Buffer {
	return []compute.Buffer{t.model.Params().Value, t.m, t.v, t.learning.Adapters, t.mean}
}

// RestoreState reads what SaveState wrote. If it fails the weights are undefined.
func (t *Trainer) RestoreState(path string, s Settings, notes any) error {
	if err := t.prepare(s); err != nil {
		return err
	}
	text, err := ReadSnapshot(t.device, path, t.state()...)
	if err != nil {
		return err
	}
	header := stateHeader{Notes: notes}
	err = json.Unmarshal(text, &header)
	t.at = header.At
	return err
}

// WriteSnapshot writes a header and some of a device's buffers to a file.
func WriteSnapshot(d compute.Device, path string, header []byte, buffers ...compute.Buffer) error {
	return atomicfile.Stream(path, func(f *os.File) error {
		sum := crc32.NewIEEE()
		w := io.MultiWriter(f, sum)
		start := binary.LittleEndian.AppendUint32([]byte(snapshotMagic), uint32(len(header)))
		if _, err := w.Write(append(start, header...)); err != nil {
			return err
		}
		for chunk, values := range chunks(buffers) {
			if err := d.Read(values, chunk); err != nil {
				return err
			}
			if _, err := w.Write(asBytes(values)); err != nil {
				return err
			}
		}
		return binary.Write(f, binary.LittleEndian, sum.Sum32())
	})
}

// ReadSnapshot fills the buffers from such a file. If it fails they are undefined.
func ReadSnapshot(d compute.Device, path string, buffers ...compute.Buffer) (header []byte, err error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	damaged := fmt.Errorf("%s is damaged", path)
	sum := crc32.NewIEEE()
	r := io.TeeReader(f, sum)
	header, ok := readHeader(r)
	if !ok {
		return nil, damaged
	}
	for chunk, values := range chunks(buffers) {
		if _, err := io.ReadFull(r, asBytes(values)); err != nil {
			return nil, damaged
		}
		d.Write(chunk, values)
	}
	var saved uint32
	if err := binary.Read(f, binary.LittleEndian, &saved); err != nil || saved != sum.Sum32() {
		return nil, damaged
	}
	return header, nil
}

// readHeader reads a snapshot up to its buffers, and reports whether that much is well formed.
func readHeader(r io.Reader) ([]byte, bool) {
	var start struct {
		Magic  [len(snapshotMagic)]byte
		Length uint32
	}
	err := binary.Read(r, binary.LittleEndian, &start)
	if err != nil || string(start.Magic[:]) != snapshotMagic || start.Length > maxHeader {
		return nil, false
	}
	header := make([]byte, start.Length)
	_, err = io.ReadFull(r, header)
	return header, err == nil
}

// chunks yields the buffers a chunk at a time, each with host memory of its length. That memory is reused.
func chunks(buffers []compute.Buffer) iter.Seq2[compute.Buffer, []float32] {
	return func(yield func(compute.Buffer, []float32) bool) {
		values := make([]float32, min(buffers[0].Len, 1<<18))
		for _, b := range buffers {
			for lo := 0; lo < b.Len; lo += len(values) {
				n := min(len(values), b.Len-lo)
				if !yield(b.Slice(lo, lo+n), values[:n]) {
					return
				}
			}
		}
	}
}

// asBytes returns the memory of values, which is little-endian on every platform that we build for.
func asBytes(values []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), 4*len(values))
}
