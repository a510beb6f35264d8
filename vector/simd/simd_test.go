package simd

import (
	"math"
	"math/big"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// agree checks that a computation gives want with the assembly and without it.
func agree[T any](t *rapid.T, want T, compute func() T) {
	t.Helper()
	defer Enable()
	for _, choose := range []func(){Enable, Disable} {
		choose()
		if got := compute(); !reflect.DeepEqual(got, want) {
			t.Fatalf("assembly %t: got %v, want %v", Enabled(), got, want)
		}
	}
}

var edges = rapid.SampledFrom([]int64{math.MinInt64, math.MaxInt64, math.MinInt32, math.MinInt32 - 1, math.MaxInt32, math.MaxInt32 + 1, -1, 0})

func length(t *rapid.T) int { return int(rapid.Uint64().Draw(t, "length") % 150) }

// integers draws mostly small values, so that one extreme value decides a result.
func integers(t *rapid.T, n int) []int64 {
	values := rapid.SliceOfN(rapid.Int64Range(-3, 3), n, n).Draw(t, "values")
	for range min(n, rapid.IntRange(0, 3).Draw(t, "extremes")) {
		values[rapid.IntRange(0, n-1).Draw(t, "place")] = rapid.OneOf(edges, rapid.Int64()).Draw(t, "extreme")
	}
	return values
}

func tabulate[T any](n int, f func(int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = f(i)
	}
	return values
}

func TestComparisons(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := length(t)
		a, b, bounds := integers(t, n), integers(t, n), integers(t, 2)
		flags := func(kernel func(out []bool)) func() []bool {
			return func() []bool {
				out := make([]bool, n)
				kernel(out)
				return out
			}
		}
		for op := Equal; op <= GreaterOrEqual; op++ {
			holds := func(x, y int64) bool { return [...]bool{x == y, x != y, x < y, x <= y, x > y, x >= y}[op] }
			agree(t, tabulate(n, func(i int) bool { return holds(a[i], b[i]) }), flags(func(out []bool) { Compare(op, a, b, out) }))
			agree(t, tabulate(n, func(i int) bool { return holds(a[i], bounds[0]) }), flags(func(out []bool) { CompareConstant(op, a, bounds[0], out) }))
		}
		agree(t, tabulate(n, func(i int) bool { return bounds[0] <= a[i] && a[i] <= bounds[1] }), flags(func(out []bool) { InRange(a, bounds[0], bounds[1], out) }))
	})
}

func TestSelectTrue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := length(t)
		flags := rapid.SliceOfN(rapid.Bool(), n, n).Draw(t, "flags")
		want := slices.DeleteFunc(tabulate(n, func(i int) uint32 { return uint32(i) }), func(i uint32) bool { return !flags[i] })
		agree(t, want, func() []uint32 {
			out := make([]uint32, n)
			return out[:SelectTrue(out, flags)]
		})
	})
}

func TestExpand(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, share, fill := length(t), rapid.IntRange(0, 8).Draw(t, "eighths"), rapid.Uint32().Draw(t, "fill")
		gaps := tabulate(n, func(int) bool { return rapid.IntRange(0, 7).Draw(t, "row") < share })
		var in []uint32
		want := tabulate(n, func(i int) uint32 {
			if gaps[i] {
				return fill
			}
			in = append(in, rapid.Uint32().Draw(t, "value"))
			return in[len(in)-1]
		})
		agree(t, want, func() []uint32 {
			out := make([]uint32, n)
			Expand(out, in, gaps, fill)
			return out
		})
	})
}

func TestArithmetic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := length(t)
		a, b := integers(t, n), integers(t, n)
		check := func(exact func(z, x, y *big.Int) *big.Int, kernel func(a, b, out []int64) (failed bool), fails bool) {
			want := tabulate(n, func(i int) int64 {
				result := exact(new(big.Int), big.NewInt(a[i]), big.NewInt(b[i]))
				fails = fails || !result.IsInt64()
				return result.Int64()
			})
			if fails {
				want = nil
			}
			agree(t, want, func() []int64 {
				if out := slices.Clone(a); !kernel(out, b, out) {
					return append([]int64{}, out...)
				}
				return nil
			})
		}
		check((*big.Int).Add, Add, false)
		check((*big.Int).Sub, Subtract, false)
		large := slices.ContainsFunc(slices.Concat(a, b), func(v int64) bool { return v != int64(int32(v)) })
		check((*big.Int).Mul, func(a, b, out []int64) bool { return !MultiplySmall(a, b, out) }, large)
	})
}

func TestReductions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := integers(t, length(t))
		var sum, bits int64
		var magnitude uint64
		bounds := [2]int64{math.MaxInt64, math.MinInt64}
		for _, value := range values {
			sum += value
			bits |= value
			magnitude |= new(big.Int).Abs(big.NewInt(value)).Uint64()
			bounds = [2]int64{min(bounds[0], value), max(bounds[1], value)}
		}
		agree(t, sum, func() int64 { return Sum(values) })
		agree(t, bits, func() int64 { return Or(values) })
		agree(t, magnitude, func() uint64 { return Magnitude(values) })
		agree(t, bounds, func() (got [2]int64) {
			got[0], got[1] = MinMax(values)
			return got
		})
	})
}

func checkWiden[From Narrow | float32, To int64 | float64 | uint32](t *rapid.T, widen func([]To, []From)) {
	n := length(t)
	in := rapid.SliceOfN(rapid.Make[From](), n, n).Draw(t, "in")
	agree(t, tabulate(n, func(i int) To { return To(in[i]) }), func() []To {
		out := make([]To, n)
		widen(out, in)
		return out
	})
}

func TestWiden(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checkWiden(t, Widen[int8])
		checkWiden(t, Widen[int16])
		checkWiden(t, Widen[int32])
		checkWiden(t, Widen[uint8])
		checkWiden(t, Widen[uint16])
		checkWiden(t, Widen[uint32])
		checkWiden(t, WidenFloats)
		checkWiden(t, WidenCodes[uint8])
		checkWiden(t, WidenCodes[uint16])
		checkWiden(t, WidenCodes[uint32])
	})
}

func TestUnpack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, spare := length(t), rapid.IntRange(0, 2*Padding).Draw(t, "spare")
		noise := rapid.SliceOfN(rapid.Byte(), 4*n+spare, 4*n+spare).Draw(t, "bytes")
		for width := range 33 {
			size := (n*width + 7) / 8
			in := noise[: size : size+spare]
			want := make([]uint32, n+1) // the last is the greatest
			for bit := range n * width {
				want[bit/width] |= uint32(in[bit/8]>>(bit%8)&1) << (bit % width)
			}
			want[n] = slices.Max(want)
			agree(t, want, func() []uint32 {
				out := make([]uint32, n+1)
				out[n] = Unpack(out[:n], in, width)
				return out
			})
		}
	})
}

func packs[T uint8 | uint16 | uint32](t *rapid.T, values []int64, base int64) {
	n := len(values)
	codes := tabulate(n, func(i int) uint32 { return uint32(values[i]) })
	agree(t, tabulate(n, func(i int) T { return T(values[i] - base) }), func() []T {
		out := make([]T, n)
		Pack(out, values, base)
		return out
	})
	agree(t, tabulate(n, func(i int) T { return T(codes[i]) }), func() []T {
		out := make([]T, n)
		PackCodes(out, codes)
		return out
	})
}

func TestPack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := length(t)
		values, base := rapid.SliceOfN(rapid.Int64(), n, n).Draw(t, "values"), rapid.Int64().Draw(t, "base")
		packs[uint8](t, values, base)
		packs[uint16](t, values, base)
		packs[uint32](t, values, base)
	})
}
