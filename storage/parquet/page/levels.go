package page

import (
	"encoding/binary"
	"math/bits"

	"github.com/apache/arrow-go/v18/parquet"

	"github.com/impalad-go/impalad-go/vector/simd"
)

// A flat column's definition levels are single bits: 1 for a value, 0 for NULL.

var errBadLevels = Corrupt("a page's levels are malformed")

// cutLevels separates the levels from the values in a version 1 page.
func cutLevels(h Header, data []byte) (levels, values []byte, err error) {
	switch h.levelEncoding {
	case parquet.Encodings.RLE:
		if len(data) >= 4 {
			if size := int(binary.LittleEndian.Uint32(data)); size <= len(data)-4 {
				return data[4 : 4+size], data[4+size:], nil
			}
		}
	case parquet.Encodings.BitPacked:
		// This old encoding is one bit-packed run with each byte's bits reversed.
		if size := (h.Count + 7) / 8; size <= len(data) {
			levels = binary.AppendUvarint(nil, uint64(size)<<1|1)
			for _, b := range data[:size] {
				levels = append(levels, bits.Reverse8(b))
			}
			return levels, data[size:], nil
		}
	}
	return nil, nil, errBadLevels
}

// decodePresence sets the count and the Presence of a flat column's page.
func (r *Reader) decodePresence(p *Page, levels []byte) error {
	h, rows := NewHybrid(levels, 1), r.header.Count
	if h.seek(0) && h.repeats && h.value == 1 && h.end >= rows {
		return nil
	}
	presence, err := newPresence(rows, &r.presence)
	if err != nil {
		return err
	}
	for start := 0; start < rows; start = h.end {
		if !h.seek(start) || h.value > 1 {
			return errBadLevels
		}
		for row, end := start, min(h.end, rows); row < end; row += 32 {
			present := -h.value
			if !h.repeats {
				present = simd.UnpackOne(h.data[h.body:], (row-start)/32, 32)
			}
			presence.add(row, present&(1<<min(end-row, 32)-1))
		}
	}
	presence.attach(p, rows)
	return nil
}

// spread holds each byte's bits, one in each byte of a word.
var spread = func() (words [256]uint64) {
	for b := range words {
		for bit := range 8 {
			words[b] |= uint64(b>>bit&1) << (8 * bit)
		}
	}
	return words
}()

// spreadBits fills flags from packed bits.
func spreadBits(flags, packed []byte) {
	whole := len(flags) / 8
	for i, b := range packed[:whole] {
		binary.LittleEndian.PutUint64(flags[8*i:], spread[b])
	}
	for i := 8 * whole; i < len(flags); i++ {
		flags[i] = packed[whole] >> (i % 8) & 1
	}
}
