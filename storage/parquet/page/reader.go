package page

import (
	"errors"
	"hash/crc32"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/impalad-go/impalad-go/internal/sqlerr"
	"github.com/impalad-go/impalad-go/vector/memory"
)

// Stream is the bytes of a column chunk.
type Stream interface {
	// Peek returns the next n bytes or more, or all that are left. They last
	// until the next Peek.
	Peek(n int) ([]byte, error)
	Skip(n int)
}

// StreamOf returns the Stream of bytes that are all at hand.
func StreamOf(data []byte) Stream { return &heldStream{data} }

type heldStream struct{ rest []byte }

func (s *heldStream) Peek(int) ([]byte, error) { return s.rest, nil }
func (s *heldStream) Skip(n int)               { s.rest = s.rest[min(n, len(s.rest)):] }

// HoldsCodes reports whether a data page with an encoding holds dictionary codes.
func HoldsCodes(encoding int) bool {
	return encoding == int(parquet.Encodings.PlainDict) || encoding == int(parquet.Encodings.RLEDict)
}

// HoldsLevels reports whether an encoding is one for levels and booleans.
func HoldsLevels(encoding int) bool {
	return encoding == int(parquet.Encodings.RLE) || encoding == int(parquet.Encodings.BitPacked)
}

// Page is the contents of a page, lent until its Reader moves on.
type Page struct {
	Presence Presence
	// Count is the number of values, which NULL rows do not have.
	Count int
	// Coded says that the values are in Codes. Otherwise they are in Plain,
	// where a boolean takes a byte and values of fixed width are all present.
	Coded bool
	Codes Hybrid
	Plain []byte
	// Levels are set if the Reader keeps them. Each of their entries then counts as a row.
	Levels
}

// Reader reads one column chunk after another, keeping its buffers.
type Reader struct {
	// KeepsLevels must be set for a leaf of a nested column.
	KeepsLevels bool

	stream Stream
	column *schema.Column
	codec  compress.Compression
	header Header
	unread int // bytes of the current page

	decompressed, levels, presence, rewritten Buffer
}

// NewReader returns a Reader that charges the account until it is closed.
func NewReader(account *memory.Account) *Reader {
	buffer := Buffer{Account: account}
	return &Reader{decompressed: buffer, levels: buffer, presence: buffer, rewritten: buffer}
}

// Reset starts on a chunk.
func (r *Reader) Reset(stream Stream, column *schema.Column, codec compress.Compression) {
	r.stream, r.column, r.codec, r.unread = stream, column, codec, 0
}

// Close frees the buffers.
func (r *Reader) Close() {
	r.decompressed.Free()
	r.levels.Free()
	r.presence.Free()
	r.rewritten.Free()
}

const (
	// maxHeaderBytes leaves room for the long strings that some writers put in a page's statistics.
	maxHeaderBytes = 16 << 20
	// MaxBytes bounds a page as stored, decompressed and decoded, and so any one value.
	MaxBytes = 1 << 30
	// maxPageValues bounds what a few bytes of runs can stand for.
	maxPageValues = 1 << 28
)

func checkSize(bytes int) error {
	if bytes > MaxBytes {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "a page has %d bytes, and the limit is %d", bytes, MaxBytes)
	}
	return nil
}

var errShortChunk = Corrupt("a column chunk ends before its last row")

// Next moves to the next data or dictionary page. The caller knows from its
// count of rows that there should be one.
func (r *Reader) Next() (Header, error) {
	for want := 1; want <= maxHeaderBytes; {
		r.stream.Skip(r.unread)
		r.unread = 0
		data, err := r.stream.Peek(want)
		if err != nil {
			return Header{}, err
		}
		header, length, err := parseHeader(data)
		switch {
		case errors.Is(err, errShortHeader) && len(data) < want:
			return Header{}, errShortChunk
		case errors.Is(err, errShortHeader):
			want = 2*len(data) + 256
		case err != nil:
			return Header{}, err
		default:
			r.stream.Skip(length)
			r.header, r.unread = header, header.storedSize
			if header.Kind == dataV1 || header.Kind == dataV2 || header.Kind == Dictionary {
				return header, nil
			}
			want = 1
		}
	}
	return Header{}, errBadHeader
}

// Load decodes the current page.
func (r *Reader) Load() (p Page, err error) {
	h := r.header
	levels, values, err := r.unwrap()
	p.Count = h.Count
	switch {
	case err != nil || h.Kind == Dictionary:
	case r.KeepsLevels:
		values, err = r.decodeLevels(&p, levels, values)
	case r.column.MaxDefinitionLevel() > 0:
		if levels = levels[h.repetitionBytes:]; h.Kind == dataV1 {
			levels, values, err = cutLevels(h, values)
		}
		if err == nil {
			err = r.decodePresence(&p, levels)
		}
	}
	if err != nil {
		return Page{}, err
	}
	return p, r.setValues(&p, values)
}

// unwrap checks and decompresses the page. Only version 2 has its levels apart.
func (r *Reader) unwrap() (levels, body []byte, err error) {
	h := r.header
	if h.Count > maxPageValues {
		return nil, nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "a page has %d values, and the limit is %d", h.Count, maxPageValues)
	}
	if err := checkSize(max(h.size, h.storedSize)); err != nil {
		return nil, nil, err
	}
	stored, err := r.stream.Peek(h.storedSize)
	if err != nil {
		return nil, nil, err
	}
	if len(stored) < h.storedSize {
		return nil, nil, errShortChunk
	}
	if stored = stored[:h.storedSize]; h.hasChecksum && crc32.ChecksumIEEE(stored) != h.checksum {
		return nil, nil, Corrupt("a page does not match its checksum")
	}
	front := h.repetitionBytes + h.definitionBytes
	levels, stored = stored[:front], stored[front:]
	switch {
	case h.size == front:
		return levels, nil, nil
	case h.isUncompressed || r.codec == compress.Codecs.Uncompressed:
		return levels, stored, nil
	}
	if body, err = r.decompressed.Resize(h.size-front, 0); err != nil {
		return nil, nil, err
	}
	return levels, body, decompress(r.codec, body, stored)
}

func (r *Reader) setValues(p *Page, data []byte) (err error) {
	encoding := r.header.encoding
	coded := HoldsCodes(int(encoding))
	switch {
	case coded && r.header.Kind != Dictionary:
		p.Coded = true
		if p.Count == 0 {
			return nil
		}
		if len(data) == 0 || data[0] > 32 {
			return Corrupt("a page's codes have no valid width")
		}
		p.Codes = NewHybrid(data[1:], int(data[0]))
	case p.Count == 0:
	case !coded && encoding != parquet.Encodings.Plain:
		p.Plain, err = r.rewrite(data, p.Count)
	case r.column.PhysicalType() == parquet.Types.Boolean:
		if p.Count > 8*len(data) {
			return ErrShortValues
		}
		if p.Plain, err = r.rewritten.Resize(p.Count, 0); err == nil {
			spreadBits(p.Plain, data)
		}
	case p.Count*Width(r.column) > len(data):
		return ErrShortValues
	default:
		p.Plain = data
	}
	return err
}

// ErrShortValues says that a page ends before its last value.
var ErrShortValues = Corrupt("a page has fewer values than rows")

// Width returns the bytes that a value takes in Page.Plain. For a BYTE_ARRAY it
// is those of the length that comes first.
func Width(column *schema.Column) int {
	switch column.PhysicalType() {
	case parquet.Types.Boolean:
		return 1
	case parquet.Types.Int64, parquet.Types.Double:
		return 8
	case parquet.Types.Int96:
		return parquet.Int96SizeBytes
	case parquet.Types.FixedLenByteArray:
		return column.TypeLength()
	}
	return 4
}
