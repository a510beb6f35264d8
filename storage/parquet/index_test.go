package parquet

import (
	"fmt"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"

	"github.com/impalad-go/impalad-go/expr"
	"github.com/impalad-go/impalad-go/source"
	"github.com/impalad-go/impalad-go/types"
)

const indexedRows = 100_000

// indexedTable has one row group. n ascends, scattered holds even numbers in no
// order, and colour has two values.
func indexedTable(t *testing.T, store *Store) (Definition, int64) {
	scattered, colours := make([]any, indexedRows), make([]string, indexedRows)
	for i := range indexedRows {
		scattered[i], colours[i] = 2*(i*7919%indexedRows), [...]string{"amber", "red"}[i%2]
	}
	data := encodeFile([]stored{counting(indexedRows), integers("scattered", scattered...), texts("colour", colours...)}, indexedRows,
		parquet.WithDictionaryDefault(false), parquet.WithDictionaryFor("colour", true), parquet.WithDataPageSize(4000), parquet.WithBatchSize(1000),
		parquet.WithPageIndexEnabled(true), parquet.WithBloomFilterEnabledFor("scattered", true))
	fields := []types.Field{field("n", "integer"), field("scattered", "integer"), field("colour", "text")}
	return settled(define(t, store, save(t.TempDir(), data), fields...)), int64(len(data))
}

func TestIndexesSaveReads(t *testing.T) {
	for _, readAhead := range []bool{false, true} {
		store := newStore()
		store.limits.alwaysReadAhead = readAhead
		definition, size := indexedTable(t, store)
		n, scattered, colour := reference(definition.Columns, 0), reference(definition.Columns, 1), reference(definition.Columns, 2)
		where := func(name string, args ...expr.Expr) query {
			return query{filters: []expr.Expr{expr.MustCall(name, args...)}}
		}
		late := func(column int, value int64) query {
			filter := &source.LateFilter{Column: column}
			filter.Store(&source.Constraint{Min: whole(value), Max: whole(value)})
			return query{late: []*source.LateFilter{filter}}
		}
		for name, c := range map[string]struct {
			query
			want []string
		}{
			"pages":             {where("in", n, expr.Int(0), expr.Int(50_000)), []string{"0|0|amber", "50000|100000|amber"}},
			"pages, late":       {late(0, 50_000), []string{"50000|100000|amber"}},
			"Bloom":             {where("in", scattered, expr.Int(70_001), expr.Int(90_003)), nil},
			"Bloom, late":       {late(1, 70_001), nil},
			"dictionary":        {where("=", colour, literal("text", "green")), nil},
			"dictionary, LIKE":  {where("~~", colour, literal("text", "%een")), nil},
			"bounds, by prefix": {where("~~", colour, literal("text", "white%")), nil},
		} {
			t.Run(fmt.Sprint(name, " ", readAhead), func(t *testing.T) {
				s := c.expect(t, store, definition, c.want...)
				if read, skipped := s.LocalBytes.Load(), s.SkippedRows.Load(); read > size/10 || skipped < indexedRows*0.95 {
					t.Errorf("read %d bytes of %d, and skipped %d rows", read, size, skipped)
				}
			})
		}
	}
}

func TestLookupsFillTheCacheOnlyOnceTheyHaveCostAsMuch(t *testing.T) {
	store := withCache(newStore())
	definition, size := indexedTable(t, store)
	lookup := query{output: []int{1}, filters: []expr.Expr{expr.MustCall("=", reference(definition.Columns, 0), expr.Int(50_000))}}
	for range 3 {
		if s := lookup.expect(t, store, definition, "100000"); s.CachedBytes.Load() > 0 || s.LocalBytes.Load() > size/20 {
			t.Fatalf("a lookup read %d bytes, and %d from the cache", s.LocalBytes.Load(), s.CachedBytes.Load())
		}
	}
	for range 100 {
		lookup.expect(t, store, definition, "100000")
	}
	store.indexes = cache[indexKey, any]{}
	if read := lookup.expect(t, store, definition, "100000").LocalBytes.Load(); read > 0 {
		t.Errorf("a scan of cached columns read %d bytes", read)
	}
}

func TestSmallChunksAreReadWithoutTheirIndexes(t *testing.T) {
	store := newStore()
	data := encodeFile([]stored{counting(1000)}, 1000, parquet.WithPageIndexEnabled(true), parquet.WithDataPageSize(100), parquet.WithBatchSize(50))
	definition := define(t, store, save(t.TempDir(), data), field("n", "integer"))
	lookup := query{filters: []expr.Expr{expr.MustCall("=", reference(definition.Columns, 0), expr.Int(7))}}
	if skipped := lookup.expect(t, store, definition, "7").SkippedRows.Load(); skipped > 0 {
		t.Errorf("skipped %d rows", skipped)
	}
}

func TestKeptDictionariesAreChargedTheirSize(t *testing.T) {
	const entries = 5000
	for name, last := range map[string]any{"no NULL": 0, "a NULL": nil} {
		t.Run(name, func(t *testing.T) {
			evens := make([]any, 4*entries)
			for i := range evens {
				evens[i] = 2 * (i % entries)
			}
			data := encodeFile([]stored{integers("n", append(evens, last)...)}, 1<<20, parquet.WithDictionaryCostFallbackFor("n", false))
			c := tableOf(t, field("n", "integer"), data)
			odd := query{filters: []expr.Expr{expr.MustCall("=", reference(c.definition.Columns, 0), expr.Int(777))}}
			odd.expect(t, c.store, settled(c.definition))
			if got := c.store.indexes.bytes; got < 8*entries {
				t.Errorf("a dictionary of %d integers was charged %d bytes", entries, got)
			}
		})
	}
}
