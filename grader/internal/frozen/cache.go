package frozen

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"runexp/internal/atomicfile"
)

// A key stands for all the texts that a vector was computed from.
type key [16]byte

func keyOf(texts ...string) key {
	var all []byte
	for _, text := range texts {
		all = binary.AppendUvarint(all, uint64(len(text)))
		all = append(all, text...)
	}
	sum := sha256.Sum256(all)
	return key(sum[:16])
}

// A cache has one model's vectors, in memory and in a folder. It holds no text.
//
// A shelf is one file, with the vectors of one question, so that a command reads only what it needs. It is records
// of a key and little-endian float32s, and then their CRC-32. What is damaged or lost is computed again.
type cache struct {
	dir     string
	width   int
	inInt8  bool // how its vectors are computed
	shelves map[key]map[key][]float32
}

func (c *cache) path(shelf key) string { return filepath.Join(c.dir, fmt.Sprintf("%x", shelf)) }

// shelf returns the vectors that are there. The caller may add to them, and then save.
func (c *cache) shelf(name key) map[key][]float32 {
	if c.shelves[name] == nil {
		c.shelves[name] = c.read(name)
	}
	return c.shelves[name]
}

func (c *cache) read(name key) map[key][]float32 {
	vectors := map[key][]float32{}
	content, _ := os.ReadFile(c.path(name))
	end := len(content) - crc32.Size
	size := len(key{}) + 4*c.width
	if end < 0 || end%size != 0 || binary.LittleEndian.Uint32(content[end:]) != crc32.ChecksumIEEE(content[:end]) {
		return vectors
	}
	for record := range slices.Chunk(content[:end], size) {
		vector := make([]float32, c.width)
		_, _ = binary.Decode(record[len(key{}):], binary.LittleEndian, vector) // the sizes fit
		vectors[key(record)] = vector
	}
	return vectors
}

// save keeps what another process has added meanwhile.
func (c *cache) save(name key) error {
	vectors := c.read(name)
	maps.Copy(vectors, c.shelves[name])
	var content []byte
	for k, vector := range vectors {
		content = append(content, k[:]...)
		content, _ = binary.Append(content, binary.LittleEndian, vector) // it takes any []float32
	}
	return atomicfile.Write(c.path(name), binary.LittleEndian.AppendUint32(content, crc32.ChecksumIEEE(content)))
}
