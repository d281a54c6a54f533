// Package mcp turns Go functions into tools for mcp-wasm-host.
//
// Register each with [Tool] in an init function. The host never runs main.
package mcp

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"runtime/debug"
	"slices"
)

// Image is a result that the model sees as a picture.
type Image struct {
	MIMEType string
	Data     []byte
}

// A Hint tells clients how a tool behaves, so that they know when to ask before a call.
type Hint string

const (
	ReadOnly    Hint = "readOnlyHint"
	Destructive Hint = "destructiveHint"
	Idempotent  Hint = "idempotentHint"
)

// Tool registers a function as a tool.
//
// In is a struct whose fields are the arguments, named as encoding/json names them. The tag `jsonschema:"…"`
// describes a field, and `enum:"a,b"` lists the values of a string. A pointer or omitempty makes it optional.
//
// A string is returned as text, an [Image] as a picture, and any other Out as structured content.
func Tool[In, Out any](name, description string, function func(In) (Out, error), hints ...Hint) {
	run := func(arguments []byte) (any, error) {
		var input In
		if err := json.Unmarshal(arguments, &input); err != nil {
			return nil, err
		}
		return function(input)
	}
	tools = append(tools, tool{name, description, hints, reflect.TypeFor[In](), reflect.TypeFor[Out](), run})
}

// Every call runs init again, so schemas are worked out only when the host asks for them.
type tool struct {
	name, description string
	hints             []Hint
	input, output     reflect.Type
	run               func(arguments []byte) (any, error)
}

var tools []tool

// extra is the part of the definition that has no field of its own in the contract.
func (t tool) extra() object {
	extra, annotations := object{}, object{}
	for _, hint := range t.hints {
		annotations[string(hint)] = true
	}
	if len(annotations) > 0 {
		extra["annotations"] = annotations
	}
	if schema := outputSchema(t.output); isRecord(t.output) && t.isStructured() {
		extra["outputSchema"] = schema
	} else if t.isStructured() {
		extra["outputSchema"] = object{"type": "object", "properties": object{"result": schema}, "required": []string{"result"}}
	}
	return extra
}

func (t tool) isStructured() bool {
	return t.output != reflect.TypeFor[string]() && t.output != reflect.TypeFor[Image]()
}

// structured is the JSON of a result's structured content.
type structured []byte

// invoke gives a string, an Image or a structured.
func invoke(name string, arguments []byte) (result any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			os.Stderr.Write(debug.Stack())
			err = fmt.Errorf("%s panicked: %v", name, cause)
		}
	}()
	tool := tools[slices.IndexFunc(tools, func(t tool) bool { return t.name == name })]
	value, err := tool.run(arguments)
	if err != nil || !tool.isStructured() {
		return value, err
	}
	if !isRecord(tool.output) {
		value = object{"result": value}
	}
	encoded, err := json.Marshal(object{"structuredContent": value})
	return structured(encoded), err
}
