package page

import (
	"encoding/binary"
	"math/bits"

	"github.com/apache/arrow-go/v18/parquet"

	"github.com/impalad-go/impalad-go/vector"
)

// Levels are those of a leaf of a nested column, one of each for every entry of a page.
type Levels struct{ Repetitions, Definitions []byte }

// decodeLevels fills in p's levels, Presence and count, and returns the values. A
// version 2 page has its levels in front, and a version 1 page in its body.
func (r *Reader) decodeLevels(p *Page, front, body []byte) (values []byte, err error) {
	h := r.header
	room, err := r.levels.Resize(2*h.Count, 0)
	if err != nil {
		return nil, err
	}
	p.Repetitions, p.Definitions = room[:h.Count], room[h.Count:]
	present := byte(r.column.MaxDefinitionLevel())
	for _, kind := range [...]struct {
		levels, runs []byte
		greatest     byte
		encoding     parquet.Encoding
	}{
		{p.Repetitions, front[:h.repetitionBytes], byte(r.column.MaxRepetitionLevel()), h.repetitionEncoding},
		{p.Definitions, front[h.repetitionBytes:], present, h.levelEncoding},
	} {
		switch {
		case kind.greatest == 0:
			clear(kind.levels)
		case h.Kind == dataV2:
			err = unpackRuns(kind.levels, kind.runs, kind.greatest)
		case kind.encoding == parquet.Encodings.BitPacked:
			body, err = unpackOldLevels(kind.levels, body, kind.greatest)
		default:
			if kind.runs, body, err = cutLevels(Header{levelEncoding: kind.encoding}, body); err == nil {
				err = unpackRuns(kind.levels, kind.runs, kind.greatest)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	presence, err := newPresence(h.Count, &r.presence)
	if err != nil {
		return nil, err
	}
	for start := 0; start < h.Count; start += 32 {
		var mask uint32
		for i, level := range p.Definitions[start:min(start+32, h.Count)] {
			mask |= uint32(vector.Bit(level == present)) << (i & 31)
		}
		presence.add(start, mask)
	}
	presence.attach(p, h.Count)
	return body, nil
}

func unpackRuns(levels, runs []byte, greatest byte) error {
	var unpacked [512]uint32
	h := NewHybrid(runs, bits.Len8(greatest))
	for done := 0; done < len(levels); done += len(unpacked) {
		part := unpacked[:min(len(unpacked), len(levels)-done)]
		if seen, err := h.Read(part, done); err != nil || seen > uint32(greatest) {
			return errBadLevels
		}
		for i, level := range part {
			levels[done+i] = byte(level)
		}
	}
	return nil
}

// unpackOldLevels reads BIT_PACKED, which fills each byte from its highest bit, and returns what follows.
func unpackOldLevels(levels, data []byte, greatest byte) (rest []byte, err error) {
	width := bits.Len8(greatest)
	size := (len(levels)*width + 7) / 8
	if size > len(data) {
		return nil, errBadLevels
	}
	for i := range levels {
		var pair [2]byte
		copy(pair[:], data[i*width/8:])
		if levels[i] = byte(binary.BigEndian.Uint16(pair[:]) << (i * width % 8) >> (16 - width)); levels[i] > greatest {
			return nil, errBadLevels
		}
	}
	return data[size:], nil
}
