package parquet

import (
	"github.com/impalad-go/impalad-go/storage/parquet/page"
	"github.com/impalad-go/impalad-go/storage/scan"
	"github.com/impalad-go/impalad-go/types"
	"github.com/impalad-go/impalad-go/vector"
	"github.com/impalad-go/impalad-go/vector/memory"
)

// dictionary is a chunk's dictionary page, decoded.
type dictionary struct {
	// entries is nil until the chunk has one. After the first NULL row it is
	// replaced by one that also has a NULL entry, whose code is size.
	entries *vector.Vector
	size    int

	// decoded may borrow from the page, and recycled holds the values that are not strings.
	decoded, recycled *vector.Vector
	gauge             memory.Gauge
}

func (d *dictionary) load(p page.Page, decoder *decoder) error {
	if d.entries != nil {
		return page.Corrupt("a column chunk has two dictionaries")
	}
	// Views and selections are made before they can be measured.
	const bytesPerEntry = 48
	if err := d.gauge.Set(int64(len(p.Plain) + bytesPerEntry*p.Count)); err != nil {
		return err
	}
	d.size = p.Count
	d.decoded.Reset(0)
	if p.Count > 0 {
		if err := decoder.decode(&plain{data: p.Plain}, scan.Whole(0, p.Count), d.decoded); err != nil {
			return err
		}
	}
	d.publish(d.ownerOf(d.decoded))
	return nil
}

// ownerOf returns a copy of values. That of strings is new, since they outlast the chunk.
func (d *dictionary) ownerOf(values *vector.Vector) *vector.Vector {
	owner := d.recycled
	if values.Layout() == vector.StringLayout {
		owner = vector.New(values.Type)
	}
	owner.Reset(0)
	owner.Append(values)
	return owner
}

// publish makes entries a new vector, since others remember dictionaries by pointer.
func (d *dictionary) publish(owner *vector.Vector) {
	if d.entries = owner; owner == d.recycled {
		d.entries = vector.New(owner.Type)
		d.entries.Alias(owner)
	}
}

// nullCode adds the NULL entry if it is not there yet.
func (d *dictionary) nullCode() uint32 {
	if d.entries.Len() == d.size {
		// The earlier entries do not reach the row that recycled gains.
		owner := d.recycled
		if d.entries.Layout() == vector.StringLayout {
			owner = d.ownerOf(d.entries)
		}
		owner.AppendValue(types.Null())
		d.publish(owner)
	}
	return uint32(d.size)
}
