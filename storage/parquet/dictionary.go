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
	// owner has the memory of entries, which may only borrow it.
	owner *vector.Vector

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
	d.keep(d.decoded)
	d.publish()
	return nil
}

// keep copies values to the owner. Strings get a new one, since they outlast the chunk.
func (d *dictionary) keep(values *vector.Vector) {
	if d.owner = d.recycled; values.Layout() == vector.StringLayout {
		d.owner = vector.New(values.Type)
	}
	d.owner.Reset(0)
	d.owner.Append(values)
}

// publish makes entries a new vector, since others remember dictionaries by pointer.
func (d *dictionary) publish() {
	if d.entries = d.owner; d.owner == d.recycled {
		d.entries = vector.New(d.owner.Type)
		d.entries.Alias(d.owner)
	}
}

// nullCode adds the NULL entry if it is not there yet.
func (d *dictionary) nullCode() uint32 {
	if d.entries.Len() == d.size {
		// What was published must not change, but an alias does not see the row that its owner gains.
		if d.entries == d.owner {
			d.keep(d.entries)
		}
		d.owner.AppendValue(types.Null())
		d.publish()
	}
	return uint32(d.size)
}
