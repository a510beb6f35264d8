package parquet

import (
	"slices"

	"github.com/impalad-go/impalad-go/storage/fs"
	"github.com/impalad-go/impalad-go/storage/parquet/page"
	"github.com/impalad-go/impalad-go/storage/scan"
	"github.com/impalad-go/impalad-go/types"
	"github.com/impalad-go/impalad-go/vector"
	"github.com/impalad-go/impalad-go/vector/memory"
	"github.com/impalad-go/impalad-go/vector/simd"
)

// cursor is the scan.Cursor of one table column. It serves chunk after chunk.
type cursor struct {
	field   types.Field
	file    fs.File
	decoder *decoder
	pages   *page.Reader
	rows    int // in the chunk
	// gaps are the rows ahead whose pages the stream leaves out.
	gaps []scan.Range

	dictionary dictionary
	page       page.Page
	plain      plain
	start, end int // the rows of the current page

	// piece is one page's part of a window, and shifted its rows.
	piece   *vector.Vector
	shifted []uint32
	// whole is every row of a window in which many are selected.
	whole *vector.Vector
	// Where the selected rows have nulls, values are those of the others. places
	// says where they are in the page, and slots which of them each row takes.
	nulls         []bool
	values        *vector.Vector
	places, slots []uint32
}

func newCursor(field types.Field, account *memory.Account) *cursor {
	t := field.Type
	return &cursor{
		field: field, pages: page.NewReader(account), piece: vector.New(t), values: vector.New(t), whole: vector.New(t),
		dictionary: dictionary{decoded: vector.New(t), recycled: vector.New(t), gauge: account.NewGauge()},
	}
}

func (c *cursor) reset(file fs.File, m *match, group *rowGroup, bytes page.Stream) {
	c.pages.Reset(bytes, m.column.leaf, group.chunks[m.column.place].codec)
	c.file, c.decoder, c.rows = file, m.decoder, group.rows
	c.start, c.end, c.gaps, c.dictionary.entries = 0, 0, nil, nil
}

func (c *cursor) close() {
	c.pages.Close()
	c.dictionary.gauge.Clear()
}

// Read implements scan.Cursor.
func (c *cursor) Read(window scan.Window, out *vector.Vector) error {
	return c.explain(c.read(window, out))
}

// explain names the file and the column in an error that does not.
func (c *cursor) explain(err error) error {
	if failed, ok := err.(readError); ok { //nolint:errorlint // it is never wrapped
		return failed.error
	} else if err != nil {
		return inColumn(c.file, c.field.Name, err)
	}
	return nil
}

func (c *cursor) read(window scan.Window, out *vector.Vector) error {
	for rest := window.Rows; len(rest) > 0; {
		if err := c.seek(window.Start + int(rest[0])); err != nil {
			return err
		}
		count := len(rest)
		if window.Start+int(rest[count-1]) >= c.end {
			count, _ = slices.BinarySearch(rest, uint32(c.end-window.Start))
		}
		part := c.inPage(window, rest[:count])
		if count == len(window.Rows) {
			return c.readPage(part, out)
		}
		if err := c.readPage(part, c.piece); err != nil {
			return err
		}
		if len(rest) == len(window.Rows) {
			out.Reset(0)
		}
		c.appendPiece(out)
		rest = rest[count:]
	}
	return nil
}

// inPage returns some of a window's rows as a window of the current page.
func (c *cursor) inPage(window scan.Window, rows []uint32) scan.Window {
	start, count := window.Start-c.start, int(rows[len(rows)-1])+1
	if start >= 0 {
		return scan.Window{Start: start, Count: count, Rows: rows}
	}
	c.shifted = vector.Resize(c.shifted, len(rows))
	for i, row := range rows {
		c.shifted[i] = row - uint32(-start)
	}
	return scan.Window{Count: count + start, Rows: c.shifted}
}

// appendPiece copies, since the next page takes this one's place. Codes stay
// codes unless the chunk gives up its dictionary.
func (c *cursor) appendPiece(out *vector.Vector) {
	if c.piece.Dictionary != nil && (out.Dictionary != nil || out.Len() == 0) {
		earlier := out.Len()
		copy(out.ResetCodes(c.piece.Dictionary, earlier+c.piece.Len())[earlier:], c.piece.Codes)
		return
	}
	if out.Dictionary != nil {
		coded := out.Clone()
		out.Reset(0)
		out.Append(coded)
	}
	out.Append(c.piece)
}

// seek loads the page that holds a row, and passes over those before it.
func (c *cursor) seek(row int) error {
	for row >= c.end {
		if len(c.gaps) > 0 && c.end >= c.gaps[0].Start {
			if c.end > c.gaps[0].Start || row < c.gaps[0].End {
				return page.Corrupt("a column chunk does not agree with its offset index")
			}
			c.end, c.gaps = c.gaps[0].End, c.gaps[1:]
		}
		header, err := c.pages.Next()
		if err != nil {
			return err
		}
		if header.Kind != page.Dictionary {
			if c.start, c.end = c.end, c.end+header.Count; c.end > c.rows {
				return page.Corrupt("a column chunk has more rows than its row group")
			}
			if row >= c.end {
				continue
			}
		}
		if c.page, err = c.pages.Load(); err == nil && header.Kind == page.Dictionary {
			err = c.dictionary.load(c.page, c.decoder)
		}
		if err != nil {
			return err
		}
		if c.page.Coded && c.dictionary.entries == nil {
			if c.page.Coded = false; c.page.Count > 0 {
				return page.Corrupt("a page has codes but its column chunk has no dictionary")
			}
		}
		c.plain = plain{data: c.page.Plain}
	}
	return nil
}

// sparseRatio is the rows for each one wanted beyond which picking codes beats unpacking all.
const sparseRatio = 12

func (c *cursor) readPage(window scan.Window, out *vector.Vector) error {
	if c.page.Coded && !window.IsWhole() && len(window.Rows)*sparseRatio >= window.Count {
		err := c.readPage(scan.Whole(window.Start, window.Count), c.whole)
		if err == nil {
			out.Gather(c.whole, window.Rows)
		}
		return err
	}
	present := c.locateValues(window)
	switch len(present.Rows) {
	case len(window.Rows):
		return c.readValues(present, out)
	case 0:
		c.values.Reset(0)
		c.values.AppendValue(types.Null())
	default:
		if err := c.readValues(present, c.values); err != nil {
			return err
		}
	}
	if c.page.Coded {
		null := c.dictionary.nullCode()
		simd.Expand(out.ResetCodes(c.dictionary.entries, len(c.nulls)), c.values.Codes, c.nulls, null)
		return nil
	}
	c.slots = vector.Resize(c.slots, len(c.nulls))
	simd.Expand(c.slots, vector.AllRows(len(c.nulls)), c.nulls, 0)
	out.Gather(c.values, c.slots)
	copy(out.WritableNulls(), c.nulls)
	return nil
}

// locateValues turns a window of rows into one of the values that they have. If
// some have none, c.nulls says which.
func (c *cursor) locateValues(window scan.Window) scan.Window {
	presence := c.page.Presence
	start := presence.ValuesBefore(window.Start)
	count := presence.ValuesBefore(window.Start+window.Count) - start
	if count == window.Count {
		return scan.Window{Start: start, Count: count, Rows: window.Rows}
	}
	c.nulls = vector.Resize(c.nulls, len(window.Rows))
	if window.IsWhole() {
		presence.MarkNulls(c.nulls, window.Start)
		return scan.Whole(start, count)
	}
	c.places = vector.Resize(c.places, len(window.Rows))
	return scan.Window{Start: start, Count: count, Rows: presence.Locate(c.places, c.nulls, window.Start, window.Rows)}
}

func (c *cursor) readValues(window scan.Window, out *vector.Vector) (err error) {
	if !c.page.Coded {
		return c.decoder.decode(&c.plain, window, out)
	}
	codes := out.ResetCodes(c.dictionary.entries, len(window.Rows))
	var greatest uint32
	if window.IsWhole() {
		greatest, err = c.page.Codes.Read(codes, window.Start)
	} else {
		greatest, err = c.page.Codes.Pick(codes, window.Start, window.Rows)
	}
	if err == nil && int(greatest) >= c.dictionary.size {
		return page.Corrupt("a page has the code %d but its dictionary has %d entries", greatest, c.dictionary.size)
	}
	return err
}
