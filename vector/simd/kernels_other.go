//go:build !amd64 || purego

package simd

const supported = false

// These only let the dispatching code compile. Nothing calls them.
var (
	equalAVX2, greaterAVX2              func(a, b []int64, out []bool, invert uint64)
	exceedsAVX2                         func(a []int64, bias, limit int64, out []bool, invert uint64)
	selectTrueAVX2                      func(out []uint32, flags []bool, positions *[256]uint64) int
	expandAVX2                          func(out, in []uint32, gaps []bool, fillTwice uint64) int
	addAVX2, subtractAVX2, multiplyAVX2 func(a, b, out []int64) int64
	sumAVX2, orAVX2                     func(values []int64) int64
	magnitudeAVX2                       func(values []int64) uint64
	minMaxAVX2                          func(values []int64) (least, greatest int64)
	widenInt8AVX2                       func(out []int64, in []int8, base int64)
	widenInt16AVX2                      func(out []int64, in []int16, base int64)
	widenInt32AVX2                      func(out []int64, in []int32, base int64)
	widenUint8AVX2                      func(out []int64, in []uint8, base int64)
	widenUint16AVX2                     func(out []int64, in []uint16, base int64)
	widenUint32AVX2                     func(out []int64, in []uint32, base int64)
	widenFloat32AVX2                    func(out []float64, in []float32)
	widenCode8AVX2                      func(out []uint32, in []uint8)
	widenCode16AVX2                     func(out []uint32, in []uint16)
	pack8AVX2                           func(out []uint8, in []int64, base int64)
	pack16AVX2                          func(out []uint16, in []int64, base int64)
	pack32AVX2                          func(out []uint32, in []int64, base int64)
	packCode8AVX2                       func(out []uint8, in []uint32)
	packCode16AVX2                      func(out []uint16, in []uint32)
	candidateAVX2                       func(text []byte, positions, middle, last int, first3 uint32) int
	prefetchOddAVX2                     func(words []uint64)
	unpackNarrowAVX2, unpackWideAVX2    func(out []uint32, in []byte, width int, recipe *[5][8]uint32) uint32
)
