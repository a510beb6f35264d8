package page

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/impalad-go/impalad-go/vector"
	"github.com/impalad-go/impalad-go/vector/memory"
)

func drawRandom(t *rapid.T) *rand.Rand {
	return rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), rapid.Uint64().Draw(t, "stream")))
}

// randomRuns mixes short and long repeats, empty ones and packed runs, and returns what they hold.
func randomRuns(r *rand.Rand, width int) (data []byte, values []uint32) {
	value := func() uint32 { return uint32(r.Uint64() & (1<<width - 1)) }
	packedShare := r.IntN(4)
	for len(values) == 0 || r.IntN(60) > 0 {
		if r.IntN(4) >= packedShare {
			count, repeated := r.IntN([]int{5, 20, 66, 66, 300}[r.IntN(5)]), value()
			data = binary.AppendUvarint(data, uint64(count)<<1)
			data = append(data, binary.LittleEndian.AppendUint32(nil, repeated)[:(width+7)/8]...)
			values = append(values, slices.Repeat([]uint32{repeated}, count)...)
			continue
		}
		groups := r.IntN(20)
		packed := make([]byte, groups*width)
		for i := range 8 * groups {
			values = append(values, value())
			for bit := range width {
				packed[(i*width+bit)/8] |= byte(values[len(values)-1]>>bit&1) << ((i*width + bit) % 8)
			}
		}
		data = append(binary.AppendUvarint(data, uint64(groups)<<1|1), packed...)
	}
	return slices.Clip(data), values
}

// eachWindow visits windows of total rows in order, with gaps between some, and a selection of each.
func eachWindow(r *rand.Rand, total int, visit func(start, count int, rows []uint32)) {
	for start := r.IntN(2) * r.IntN(total); start < total; start += r.IntN(2) * r.IntN(200) {
		count, rarity := 1+r.IntN(min(total-start, 700)), 1+r.IntN(40)
		visit(start, count, slices.DeleteFunc(slices.Clone(vector.AllRows(count)), func(uint32) bool { return r.IntN(rarity) > 0 }))
		start += count
	}
}

func TestHybridReadsAndPicksAnyWindow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := drawRandom(t)
		width := r.IntN(33)
		data, values := randomRuns(r, width)
		h := NewHybrid(data, width)
		eachWindow(r, len(values), func(start, count int, rows []uint32) {
			var greatest uint32
			var err error
			want, got := slices.Clone(values[start:start+count]), make([]uint32, count)
			if r.IntN(2) == 0 {
				greatest, err = h.Read(got, start)
			} else {
				want, got = want[:len(rows)], got[:len(rows)]
				vector.Take(want, values[start:], rows)
				greatest, err = h.Pick(got, start, rows)
			}
			if err != nil || !slices.Equal(got, want) || greatest != slices.Max(append(want, 0)) {
				t.Fatalf("from %d: got %v up to %d, %v, want %v", start, got, greatest, err, want)
			}
		})
		h = NewHybrid(data, width)
		if _, err := h.Read(make([]uint32, len(values)+1+r.IntN(200)), 0); !errors.Is(err, errShortRuns) {
			t.Fatalf("reading past the last value: got %v", err)
		}
	})
}

func TestPresenceLeadsFromRowsToValues(t *testing.T) {
	reader := NewReader(memory.NewBudget(1 << 20).NewAccount())
	defer reader.Close()
	rapid.Check(t, func(t *rapid.T) {
		r := drawRandom(t)
		data, levels := randomRuns(r, 1)
		// The last run may reach beyond the page.
		levels = levels[:max(1, len(levels)-r.IntN(10))]
		before := []int{0}
		for row, level := range levels {
			before = append(before, before[row]+int(level))
		}
		p := Page{Count: len(levels)}
		reader.header.Count = len(levels)
		if err := reader.decodePresence(&p, data); err != nil || p.Count != before[len(levels)] {
			t.Fatalf("got %d values, %v, want %d", p.Count, err, before[len(levels)])
		}
		eachWindow(r, len(levels), func(start, count int, rows []uint32) {
			if got := p.Presence.ValuesBefore(start + count); got != before[start+count] {
				t.Fatalf("got %d values before row %d, want %d", got, start+count, before[start+count])
			}
			if p.Count == len(levels) {
				return
			}
			nulls := make([]bool, count)
			p.Presence.MarkNulls(nulls, start)
			if !slices.EqualFunc(nulls, levels[start:start+count], func(null bool, level uint32) bool { return null == (level == 0) }) {
				t.Fatalf("from %d: got the NULLs %v for the levels %v", start, nulls, levels[start:start+count])
			}
			wantNulls, wantPlaces := make([]bool, len(rows)), []uint32{}
			for i, row := range rows {
				if wantNulls[i] = nulls[row]; !nulls[row] {
					wantPlaces = append(wantPlaces, uint32(before[start+int(row)]-before[start]))
				}
			}
			nulls = nulls[:len(rows)]
			if places := p.Presence.Locate(make([]uint32, len(rows)), nulls, start, rows); !slices.Equal(places, wantPlaces) || !slices.Equal(nulls, wantNulls) {
				t.Fatalf("rows %v from %d: got %v and %v, want %v and %v", rows, start, places, nulls, wantPlaces, wantNulls)
			}
		})
	})
}
