// Command generate writes the assembly of package simd. It is a module of its
// own so that avo stays out of the product's dependencies.
//
// Every kernel takes a whole number of blocks, and at least one. Its wrapper in
// package simd checks the lengths and leaves the remainder to the Go twin.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// block is the number of rows that one turn of a loop takes.
const block = 16

func main() {
	ConstraintExpr("!purego")
	comparisons()
	selectTrue()
	expand()
	arithmetic()
	reductions()
	widenings()
	packings()
	unpack("unpackNarrowAVX2", false)
	unpack("unpackWideAVX2", true)
	candidate()
	prefetch()
	Generate()
}

func kernel(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

func base(slice string) Register { return Load(Param(slice).Base(), GP64()) }

// column is a slice parameter that a loop walks through.
type column struct {
	start Register
	width uint8
}

func columnOf(slice string, width uint8) column { return column{base(slice), width} }

// at addresses the element that lies offset places after row.
func (c column) at(row Register, offset int) Mem {
	return Mem{Base: c.start, Index: row, Scale: c.width, Disp: offset * int(c.width)}
}

// forEach emits a loop over the rows of a slice parameter, step at a time.
func forEach(slice string, step int, body func(row Register)) {
	rows, row := Load(Param(slice).Len(), GP64()), GP64()
	XORQ(row, row)
	Label("loop")
	body(row)
	ADDQ(Imm(uint64(step)), row)
	CMPQ(row, rows)
	JB(LabelRef("loop"))
}

func finish() {
	VZEROUPPER()
	RET()
}

func zero() VecVirtual {
	v := YMM()
	VPXOR(v, v, v)
	return v
}

func load(from Mem) VecVirtual {
	v := YMM()
	VMOVDQU(from, v)
	return v
}

// broadcast fills a register with a word.
func broadcast(word Register) VecVirtual {
	v := YMM()
	VMOVQ(word, v.AsX())
	VPBROADCASTQ(v.AsX(), v)
	return v
}

func broadcastParam(name string) VecVirtual { return broadcast(Load(Param(name), GP64())) }

func broadcastConstant(word uint64) VecVirtual {
	r := GP64()
	MOVQ(U64(word), r)
	return broadcast(r)
}
