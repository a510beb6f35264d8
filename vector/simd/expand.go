package simd

// Expand sets out[i] to fill where gaps[i] is set, and elsewhere to the next value of in.
func Expand(out, in []uint32, gaps []bool, fill uint32) {
	out = out[:len(gaps)]
	for {
		// The assembly reads a value for every row, gap or not.
		n := accelerated(min(len(gaps), len(in)), block)
		if n == 0 {
			break
		}
		in = in[expandAVX2(out, in, gaps[:n], uint64(fill)<<32|uint64(fill)):]
		out, gaps = out[n:], gaps[n:]
	}
	for i, gap := range gaps {
		if gap {
			out[i] = fill
		} else {
			out[i], in = in[0], in[1:]
		}
	}
}
