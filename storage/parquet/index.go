package parquet

import (
	"bytes"

	"github.com/apache/arrow-go/v18/parquet"

	"github.com/impalad-go/impalad-go/storage/fs"
	"github.com/impalad-go/impalad-go/storage/parquet/page"
	"github.com/impalad-go/impalad-go/storage/scan"
	"github.com/impalad-go/impalad-go/vector"
)

const (
	// maxIndexBytes bounds a page index or a dictionary that is read for pruning.
	maxIndexBytes = 2 << 20
	// readCostBytes is what a read costs beyond its bytes.
	readCostBytes = 8 << 10
)

// span is a range of a file. The zero span is absent.
type span struct{ offset, length int64 }

func (s span) end() int64 { return s.offset + s.length }

// chunkIndexes says where a chunk's aids to pruning lie.
type chunkIndexes struct {
	columnIndex, offsetIndex span
	// bloom runs to the end of the file's data if the writer gave no length.
	bloom span
	// wholeDictionary is the dictionary page, if every data page is proved to use it.
	wholeDictionary span
}

func (p chunkParser) indexes(group, place int) chunkIndexes {
	raw := p.meta.RowGroups[group].Columns[place]
	m := raw.MetaData
	x := chunkIndexes{
		columnIndex: p.span(raw.GetColumnIndexOffset(), int64(raw.GetColumnIndexLength())),
		offsetIndex: p.span(raw.GetOffsetIndexOffset(), int64(raw.GetOffsetIndexLength())),
		bloom:       p.span(m.GetBloomFilterOffset(), p.dataEnd-m.GetBloomFilterOffset()),
	}
	if m.IsSetBloomFilterLength() {
		x.bloom = p.span(m.GetBloomFilterOffset(), int64(m.GetBloomFilterLength()))
	}
	if p.isAllCodes(group, place) {
		x.wholeDictionary = p.span(m.GetDictionaryPageOffset(), m.DataPageOffset-m.GetDictionaryPageOffset())
	}
	return x
}

func (p chunkParser) span(offset, length int64) span {
	if offset < int64(len(magic)) || length <= 0 || length > p.dataEnd-offset {
		return span{}
	}
	return span{offset, length}
}

// isAllCodes reports whether the footer proves that a chunk never gave up its dictionary.
func (p chunkParser) isAllCodes(group, place int) bool {
	m := p.meta.RowGroups[group].Columns[place].MetaData
	proved := false
	for _, pages := range m.EncodingStats {
		if page.Kind(pages.PageType) == page.Dictionary || pages.Count == 0 {
			continue
		}
		if proved = page.HoldsCodes(int(pages.Encoding)); !proved {
			return false
		}
	}
	if len(m.EncodingStats) > 0 {
		return proved
	}
	// A bare PLAIN may be the dictionary page's own encoding, or a fallback.
	for _, encoding := range m.Encodings {
		if page.HoldsCodes(int(encoding)) {
			proved = true
		} else if !page.HoldsLevels(int(encoding)) {
			return false
		}
	}
	return proved && p.meta.Schema.Column(place).PhysicalType() != parquet.Types.Boolean
}

// groupIndex is the scan.Index of a row group. An index that cannot be read
// proves nothing, and the scan then reads the rows themselves.
type groupIndex struct {
	*segment
	// stake is the bytes that the scan will read if nothing is pruned.
	stake   int64
	lookups map[int]*bloomLookup // by ordinal
}

// pays reports whether a read is small beside what it could save.
func (x *groupIndex) pays(bytes int64) bool {
	return bytes > 0 && bytes <= maxIndexBytes && (bytes+readCostBytes)*x.worker.store.limits.indexPayoff <= x.stake
}

// flatChunk returns nil for a column that is absent or nested.
func (s *segment) flatChunk(ordinal int) (*match, *chunk) {
	if m := s.file.match(ordinal); m.decoder != nil {
		return m, &s.group.chunks[m.column.place]
	}
	return nil, nil
}

// isQuickToFilter reports whether testing a column's rows costs no read. From a
// remote file it would, since the other columns are read ahead.
func (s *segment) isQuickToFilter(ordinal int) bool {
	return s.isCached(ordinal) && !s.file.readAhead
}

// Pages implements scan.Index.
func (x *groupIndex) Pages(ordinal int) []scan.Page {
	m, c := x.flatChunk(ordinal)
	if c == nil || c.columnIndex.length == 0 || !x.pays(c.columnIndex.length+c.offsetIndex.length) {
		return nil
	}
	locations := x.locations(c)
	if len(locations) < 2 {
		return nil
	}
	return readIndex(x.segment, c.columnIndex, x.worker.typeKey(ordinal), func(data []byte) ([]scan.Page, int64) {
		const summaryBytes = 224
		index, err := page.ParseColumnIndex(data, len(locations))
		if err != nil {
			return nil, 0
		}
		pages := make([]scan.Page, len(locations))
		for i, at := range locations {
			end := x.endRow(locations, i)
			pages[i] = scan.Page{End: end, Summary: m.summarise(pageStatistics(index, i, end-int(at.FirstRow), c), end-int(at.FirstRow))}
		}
		return pages, int64(len(data) + summaryBytes*len(pages))
	})
}

func (s *segment) endRow(locations []page.Location, i int) int {
	if i+1 < len(locations) {
		return int(locations[i+1].FirstRow)
	}
	return s.group.rows
}

// locations returns a chunk's offset index, or nil unless its pages follow each
// other in the chunk and in the rows.
func (s *segment) locations(c *chunk) []page.Location {
	if c.offsetIndex.length == 0 || c.offsetIndex.length > maxIndexBytes {
		return nil
	}
	return readIndex(s, c.offsetIndex, "locations", func(data []byte) ([]page.Location, int64) {
		const locationBytes = 24
		locations, err := page.ParseOffsetIndex(data)
		if err != nil || len(locations) == 0 || locations[0].FirstRow != 0 {
			return nil, 0
		}
		offset := c.offset
		for i, at := range locations {
			if at.Offset < offset || at.Length <= 0 || at.Length > c.offset+c.length-at.Offset || int64(s.endRow(locations, i)) <= at.FirstRow {
				return nil, 0
			}
			offset = at.Offset + at.Length
		}
		return locations, int64(locationBytes * cap(locations))
	})
}

// Dictionary implements scan.Index.
func (x *groupIndex) Dictionary(ordinal int) *vector.Vector {
	m, c := x.flatChunk(ordinal)
	// If nothing is proved, the scan decodes and tests the dictionary again.
	const timesDecoded = 4
	if c == nil || x.isQuickToFilter(ordinal) || !x.pays(timesDecoded*c.wholeDictionary.length) {
		return nil
	}
	return readIndex(x.segment, c.wholeDictionary, x.worker.typeKey(ordinal), func(data []byte) (*vector.Vector, int64) {
		reader := newCursor(x.worker.request.Schema[ordinal], x.worker.request.Memory)
		defer reader.close()
		reader.reset(x.file.file, m, x.group, page.StreamOf(data))
		if header, err := reader.pages.Next(); err != nil || header.Kind != page.Dictionary {
			return nil, 0
		}
		entries, err := reader.pages.Load()
		if err != nil || reader.dictionary.load(entries, m.decoder) != nil {
			return nil, 0
		}
		if !x.Summary(ordinal).NoNulls {
			reader.dictionary.nullCode()
		}
		return reader.dictionary.owner, reader.dictionary.owner.Size()
	})
}

type indexKey struct {
	file fs.Identity
	span
	// form is what the bytes were made into.
	form string
}

// readIndex returns what parse makes of some of the file, or the zero T if that
// cannot be read. parse also gives the size of its result, which queries share.
func readIndex[T any](s *segment, at span, form string, parse func([]byte) (T, int64)) (parsed T) {
	const entryBytes = 256
	file, cache := s.file.file, &s.worker.store.indexes
	key := indexKey{file.Identity, at, form}
	if known, found := cache.get(key); found && !file.Recent {
		parsed, _ = known.(T)
		return parsed
	}
	f, err := s.newFetcher()
	if err != nil {
		return parsed
	}
	defer f.close()
	e := f.newExtent(at)
	if f.await(e) != nil {
		return parsed
	}
	parsed, size := parse(e.data)
	if !file.Recent {
		cache.put(key, parsed, entryBytes+size)
	}
	return parsed
}

// bytesAt returns nil if the bytes cannot be read.
func (s *segment) bytesAt(at span) []byte {
	return readIndex(s, at, "bytes", func(data []byte) ([]byte, int64) { return bytes.Clone(data), at.length })
}
