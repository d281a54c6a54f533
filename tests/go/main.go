// Tools that use every part of the Go SDK. The tests put this file in a project that `new` made.
package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"mcpwasm/mcp"
)

type Stamp struct {
	When time.Time `json:"when"`
}

type Node struct {
	Stamp
	Colour   string             `json:"colour" enum:"red,green"`
	Big      int64              `json:"big"`
	Data     []byte             `json:"data,omitempty"`
	Weights  map[string]float64 `json:"weights,omitempty"`
	Children []Node             `json:"children,omitempty"`
	Hidden   string             `json:"-"`
}

type Text struct {
	Text string `json:"text"`
}

type None struct{}

var kept [][]byte

func init() {
	mcp.Tool("mirror", "Return the node.", func(node Node) (Node, error) { return node, nil })
	mcp.Tool("nothing", "Return a nil slice.", func(None) ([]string, error) { return nil, nil })
	mcp.Tool("pixel", "Return an image.", func(None) (mcp.Image, error) {
		return mcp.Image{MIMEType: "image/png", Data: []byte("\x89PNG")}, nil
	})
	mcp.Tool("crash", "Panic.", func(None) (string, error) { panic("boom") })
	mcp.Tool("garbled", "Return bytes that are not UTF-8.", func(None) (string, error) { return "a\xffb", nil })
	mcp.Tool("read", "Read a file.", func(path Text) (string, error) {
		fmt.Println("reading")
		contents, err := os.ReadFile(path.Text)
		return string(contents), err
	})
	mcp.Tool("churn", "Allocate more than the memory limit, a little at a time.", func(input Text) (int, error) {
		for range 400 {
			kept = [][]byte{make([]byte, 1<<20)}
		}
		return strings.Count(input.Text, "x"), nil
	})
}

func main() {}
