package main

import (
	"errors"
	"strings"

	"mcpwasm/mcp"
)

type Arguments struct {
	Phrase string `json:"phrase" jsonschema:"The phrase to repeat."`
	Times  *uint  `json:"times" jsonschema:"How many times; twice if left out."`
}

func repeat(arguments Arguments) (string, error) {
	times := uint(2)
	if arguments.Times != nil {
		times = *arguments.Times
	}
	if times > 100 {
		return "", errors.New("times must be at most 100")
	}
	return strings.Repeat(arguments.Phrase, int(times)), nil
}

func init() {
	mcp.Tool("repeat", "Repeat a phrase.", repeat, mcp.ReadOnly)
}

// Go requires it, but the host never runs it.
func main() {}
