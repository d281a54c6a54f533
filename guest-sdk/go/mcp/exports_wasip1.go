// Exports `mcp-wasm:tool/tools` in the component model's canonical ABI. The types are in wit/tools.wit.

package mcp

import (
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"unsafe"
)

// The cases of WIT's variants.
const (
	none, some            = 0, 1
	success, failure      = 0, 1
	textBlock, imageBlock = 0, 1
)

var (
	// What the host is writing or reading, which the collector cannot see. Emptied by the next call.
	lent      []unsafe.Pointer
	isRunning bool
	// The WASI adapter takes 64 KiB for its stack and as much for its state before Go can allocate.
	early     [128 * 1024 / 8]uint64
	earlyUsed uint32
	gcPercent int
)

func init() {
	// The collector reads the clock, which is a trap while the host is copying arguments in.
	gcPercent = debug.SetGCPercent(-1)
	isRunning = true
}

//go:wasmexport cabi_realloc
func allocate(old unsafe.Pointer, oldSize, _, size uint32) unsafe.Pointer {
	words := (size + 7) / 8
	if !isRunning {
		earlyUsed += words
		return unsafe.Pointer(&early[earlyUsed-words])
	}
	block := unsafe.Pointer(unsafe.SliceData(make([]uint64, max(words, 1))))
	copy(unsafe.Slice((*byte)(block), size), unsafe.Slice((*byte)(old), oldSize))
	lent = append(lent, block)
	return block
}

//go:wasmexport mcp-wasm:tool/tools@1.0.0#describe
func describe(_ *byte, _ uint32) uint32 {
	defer enter()()
	if len(tools) == 0 {
		return record([]uint32{failure}, text("it has no tools; call mcp.Tool in an init function, since main does not run"))
	}
	var list []uint32
	for _, tool := range tools {
		if !isRecord(tool.input) {
			return record([]uint32{failure}, text(fmt.Sprintf("`%s` takes a %v; give it a struct of arguments", tool.name, tool.input)))
		}
		schema, extra := data(encode(inputSchema(tool.input))), data(encode(tool.extra()))
		list = slices.Concat(list, text(tool.name), text(tool.description), schema, []uint32{some}, extra)
	}
	return record([]uint32{success, record(list), uint32(len(tools))})
}

//go:wasmexport mcp-wasm:tool/tools@1.0.0#call
func call(name *byte, nameSize uint32, arguments *byte, argumentsSize uint32, _ *byte, _ uint32) uint32 {
	defer enter()()
	result, err := invoke(unsafe.String(name, nameSize), unsafe.Slice(arguments, argumentsSize))
	var isError uint32
	if err != nil {
		result, isError = err.Error(), 1
	}
	var block uint32
	switch result := result.(type) {
	case structured:
		return record([]uint32{0, 0, isError, some}, data(result))
	case Image:
		block = record([]uint32{imageBlock}, text(result.MIMEType), data(result.Data))
	case string:
		block = record([]uint32{textBlock}, text(result), []uint32{0, 0})
	}
	return record([]uint32{block, 1, isError, none, 0, 0})
}

// enter lets the collector run until the returned function is called.
func enter() func() {
	lent = nil
	debug.SetGCPercent(gcPercent)
	return func() { gcPercent = debug.SetGCPercent(-1) }
}

func lend[T any](items []T) uint32 {
	address := unsafe.Pointer(unsafe.SliceData(items))
	lent = append(lent, address)
	return uint32(uintptr(address))
}

// record lays out fields one after another, and gives their address.
func record(fields ...[]uint32) uint32 {
	return lend(slices.Concat(fields...))
}

func data(bytes []byte) []uint32 {
	return []uint32{lend(bytes), uint32(len(bytes))}
}

// A Go string may hold any bytes, but a WIT string that is not UTF-8 is a trap.
func text(value string) []uint32 {
	return data([]byte(strings.ToValidUTF8(value, "\uFFFD")))
}
