package page

import (
	"encoding/binary"

	"github.com/impalad-go/impalad-go/vector"
	"github.com/impalad-go/impalad-go/vector/simd"
)

// Hybrid decodes the encoding that mixes runs of one repeated value with runs of
// bit-packed ones. Values are asked for by index, and each call must start beyond
// the last one that was read.
type Hybrid struct {
	data  []byte
	width int
	// valueBytes is what a repeated value takes.
	valueBytes int

	// The current run. Offsets, unlike slices, change without a write barrier.
	start, end int // the indexes that it covers
	body, next int // where its values are in data, and where the next run is
	repeats    bool
	value      uint32 // that it repeats
}

var errShortRuns = Corrupt("a page has fewer codes or levels than rows")

// NewHybrid returns a decoder of values that have 0 to 32 bits.
func NewHybrid(data []byte, width int) Hybrid {
	return Hybrid{data: data, width: width, valueBytes: (width + 7) / 8}
}

// shortRepeat is more than the count of any run whose head is one byte.
const shortRepeat = 64

// repeatAt reads the commonest kind of run: a short repeat, away from the end of the
// data. Clustered columns consist of these. The count is 0 for any other kind.
func repeatAt(data []byte, at, valueBytes int) (count int, value uint32) {
	if at+8 > len(data) || data[at]&0x81 != 0 {
		return 0, 0
	}
	word := binary.LittleEndian.Uint64(data[at:])
	return int(byte(word) >> 1), uint32(word >> 8 & (1<<(8*valueBytes&63) - 1))
}

// seek makes the run that holds index the current one, and reports whether there is one.
func (h *Hybrid) seek(index int) bool {
	valueBytes := h.valueBytes
	for index >= h.end {
		at, start := h.next, h.end
		count, value := repeatAt(h.data, at, valueBytes)
		for ; count > 0 && start+count <= index; count, value = repeatAt(h.data, at, valueBytes) {
			at, start = at+1+valueBytes, start+count
		}
		if count > 0 {
			h.start, h.end, h.next, h.repeats, h.value = start, start+count, at+1+valueBytes, true, value
		} else if !h.enter(at, start) {
			return false
		}
	}
	return true
}

// enter makes a run of any kind the current one, given its offset and its first index.
func (h *Hybrid) enter(at, start int) bool {
	head, n := binary.Uvarint(h.data[at:])
	if n <= 0 || head>>32 != 0 {
		return false
	}
	data, count, size := h.data[at+n:], int(head>>1), h.valueBytes
	h.repeats, h.value = true, 0
	switch {
	case head&1 == 0 && size > len(data):
		return false
	case head&1 == 0:
		h.value = simd.UnpackOne(data, 0, 8*size)
	case h.width == 0:
		count *= 8
	default:
		// Some writers do not pad the last group of eight.
		if size, count = count*h.width, count*8; size > len(data) {
			size, count = len(data), 8*len(data)/h.width
		}
		h.repeats = false
	}
	h.start, h.end, h.body, h.next = start, start+count, at+n, at+n+size
	return true
}

// Read fills out with the values from index on, and returns the greatest.
func (h *Hybrid) Read(out []uint32, index int) (greatest uint32, err error) {
	for len(out) > 0 {
		if !h.seek(index) {
			return 0, errShortRuns
		}
		part, at := out[:min(len(out), h.end-index)], index-h.start
		switch {
		case h.repeats:
			for i := range part {
				part[i] = h.value
			}
			greatest = max(greatest, h.value)
		case at%8 != 0:
			part = part[:min(len(part), 8-at%8)]
			for i := range part {
				part[i] = simd.UnpackOne(h.data[h.body:], at+i, h.width)
				greatest = max(greatest, part[i])
			}
		default:
			greatest = max(greatest, simd.Unpack(part, h.data[h.body+at/8*h.width:], h.width))
		}
		done, greatestRepeated := h.readRepeats(out[len(part):], index+len(part))
		done, greatest = done+len(part), max(greatest, greatestRepeated)
		out, index = out[done:], index+done
	}
	return greatest, nil
}

// readRepeats reads the runs of repeatAt that follow the current one, if index is its end, and
// leaves it to seek to enter the next. It stores 16 values at a time, which spares most runs a
// branch on their length, and so stops short of out's end.
func (h *Hybrid) readRepeats(out []uint32, index int) (done int, greatest uint32) {
	if index != h.end {
		return 0, 0
	}
	data, at, valueBytes := h.data, h.next, h.valueBytes
	for done+shortRepeat <= len(out) {
		count, value := repeatAt(data, at, valueBytes)
		if count == 0 {
			break
		}
		two := uint64(value)<<32 | uint64(value)
		for i := done; i < done+count; i += 16 {
			to := (*[8]uint64)(vector.Cast[uint64](out[i : i+16]))
			to[0], to[1], to[2], to[3], to[4], to[5], to[6], to[7] = two, two, two, two, two, two, two, two
		}
		at, done, greatest = at+1+valueBytes, done+count, max(greatest, value)
	}
	h.next, h.end = at, h.end+done
	return done, greatest
}

// Pick sets out[i] to the value at index+rows[i], and returns the greatest. It
// is quicker than Read when the rows are far apart.
func (h *Hybrid) Pick(out []uint32, index int, rows []uint32) (greatest uint32, err error) {
	out = out[:len(rows)]
	for i, row := range rows {
		at := index + int(row)
		if at >= h.end && !h.seek(at) {
			return 0, errShortRuns
		}
		value := h.value
		if !h.repeats {
			value = simd.UnpackOne(h.data[h.body:], at-h.start, h.width)
		}
		out[i], greatest = value, max(greatest, value)
	}
	return greatest, nil
}
