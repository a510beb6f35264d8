package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// expand places eight values at a time. One multiplication gives each byte the number
// of values that go before its row, and the byte's top bit says that the row is a gap.
func expand() {
	kernel("expandAVX2", "func(out, in []uint32, gaps []bool, fillTwice uint64) int")
	out, in, gaps, fill := columnOf("out", 4), columnOf("in", 4), columnOf("gaps", 1), broadcastParam("fillTwice")
	ones, taken := GP64(), GP64()
	MOVQ(U64(eightFlags), ones)
	XORQ(taken, taken)
	forEach("gaps", 8, func(row Register) {
		flags, places, count, lanes, values := GP64(), GP64(), GP64(), YMM(), YMM()
		MOVQ(gaps.at(row, 0), flags)
		MOVQ(flags, places)
		XORQ(ones, places)
		IMULQ(ones, places)
		MOVQ(places, count)
		SHRQ(Imm(56), count)
		SHLQ(Imm(8), places)
		SHLQ(Imm(7), flags)
		ORQ(flags, places)
		VMOVQ(places, lanes.AsX())
		VPMOVSXBD(lanes.AsX(), lanes)
		VPERMD(in.at(taken, 0), lanes, values)
		VBLENDVPS(lanes, fill, values, values)
		VMOVDQU(values, out.at(row, 0))
		ADDQ(count, taken)
	})
	Store(taken, ReturnIndex(0))
	finish()
}
