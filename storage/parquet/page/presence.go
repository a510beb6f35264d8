package page

import (
	"encoding/binary"
	"math/bits"

	"github.com/impalad-go/impalad-go/vector"
)

// Presence says which rows of a page have a value, and how many values come
// before any row. The zero Presence is that of a page with no NULL.
type Presence struct{ blocks []presenceBlock }

// presenceBlock covers 64 rows. A spare one at the end lets any 64 rows be read from a pair.
type presenceBlock struct {
	bits   uint64
	before int64
}

const presenceBlockBytes = 16

func newPresence(rows int, buffer *Buffer) (Presence, error) {
	room, err := buffer.Resize((rows/64+2)*presenceBlockBytes, 0)
	clear(room)
	return Presence{vector.Cast[presenceBlock](room)}, err
}

// add marks the rows whose bits are set, of the 32 from a row on.
func (p Presence) add(row int, present uint32) {
	pair := p.blocks[row>>6:][:2]
	pair[0].bits |= uint64(present) << (row & 63)
	pair[1].bits |= uint64(present) >> (64 - row&63)
}

// attach counts the values once all are added, and gives the page their number and their places.
func (p Presence) attach(to *Page, rows int) {
	to.Count = 0
	for i := range p.blocks {
		p.blocks[i].before = int64(to.Count)
		to.Count += bits.OnesCount64(p.blocks[i].bits)
	}
	if to.Count < rows {
		to.Presence = p
	}
}

// ValuesBefore returns the number of values in the rows before one.
func (p Presence) ValuesBefore(row int) int {
	if p.blocks == nil {
		return row
	}
	return p.blocks[row>>6].valuesBefore(row)
}

func (b presenceBlock) valuesBefore(row int) int {
	return int(b.before) + bits.OnesCount64(b.bits&(1<<(row&63)-1))
}

// MarkNulls fills nulls with the flags of the rows from start on.
func (p Presence) MarkNulls(nulls []bool, start int) {
	var packed [8]byte
	for flags := vector.Cast[byte](nulls); len(flags) > 0; start += 64 {
		pair, n := p.blocks[start>>6:][:2], min(len(flags), 64)
		binary.LittleEndian.PutUint64(packed[:], ^(pair[0].bits>>(start&63) | pair[1].bits<<(64-start&63)))
		spreadBits(flags[:n], packed[:])
		flags = flags[n:]
	}
}

// Locate flags the NULLs among rows, which count from start. It returns the places of
// the others' values, counted from the first value at or after start, in the room of places.
func (p Presence) Locate(places []uint32, nulls []bool, start int, rows []uint32) []uint32 {
	first, found, flags := p.ValuesBefore(start), 0, vector.Cast[byte](nulls)[:len(rows)]
	for i, offset := range rows {
		row := start + int(offset)
		block := p.blocks[row>>6]
		present := int(block.bits >> (row & 63) & 1)
		places[found], flags[i] = uint32(block.valuesBefore(row)-first), byte(present^1)
		found += present
	}
	return places[:found]
}
