// Package page reads the pages of a Parquet column chunk.
//
// A [Reader] steps from header to header, and decompresses only the pages that
// it is asked to load. Whatever its version and encoding, a loaded page has one
// of two forms: PLAIN values, or dictionary codes for a [Hybrid] to decode. The
// rarer encodings are rewritten as PLAIN with arrow-go's decoders. NULLs have
// no value, and a [Presence] leads from a row to its value without a pass over
// the rows between.
//
// Every size and count in a page is checked before it is used, and buffers are
// charged to a memory account before they are allocated.
package page

import "github.com/impalad-go/impalad-go/internal/sqlerr"

// Corrupt returns the error for a file that breaks the format's rules.
func Corrupt(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.DataCorrupted, "the file is corrupt: "+format, args...)
}

// Contain turns a panic into *err. It is deferred around arrow-go's decoders,
// some of which report bad input that way.
func Contain(err *error) {
	if cause := recover(); cause != nil {
		*err = Corrupt("%v", cause)
	}
}
