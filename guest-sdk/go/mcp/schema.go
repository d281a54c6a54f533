// Derives JSON Schemas from Go types, by the rules of encoding/json.

package mcp

import (
	"bytes"
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"
)

type object = map[string]any

func inputSchema(t reflect.Type) object {
	return deriver{}.schema(t)
}

func outputSchema(t reflect.Type) object {
	return deriver{isOutput: true}.schema(t)
}

// isRecord reports whether every value of the type is written as an object of its fields.
func isRecord(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && !implements[json.Marshaler](t) && !implements[encoding.TextMarshaler](t)
}

func implements[Interface any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[Interface]())
}

type deriver struct {
	// In a result, a nil pointer, slice or map is written as null.
	isOutput  bool
	enclosing []reflect.Type
}

func (d deriver) schema(t reflect.Type) object {
	switch {
	case t == reflect.TypeFor[time.Time]():
		return object{"type": "string", "format": "date-time"}
	case t == reflect.TypeFor[json.Number]():
		return object{"type": "number"}
	case implements[json.Marshaler](t) || slices.Contains(d.enclosing, t):
		return object{}
	case implements[encoding.TextMarshaler](t):
		return object{"type": "string"}
	}
	d.enclosing = append(d.enclosing, t)
	switch t.Kind() {
	case reflect.Bool:
		return object{"type": "boolean"}
	case reflect.String:
		return object{"type": "string"}
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return object{"type": "integer"}
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return object{"type": "integer", "minimum": 0}
	case reflect.Float32, reflect.Float64:
		return object{"type": "number"}
	case reflect.Pointer:
		return d.nullable(d.schema(t.Elem()))
	case reflect.Array:
		return object{"type": "array", "items": d.schema(t.Elem()), "minItems": t.Len(), "maxItems": t.Len()}
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return d.nullable(object{"type": "string", "contentEncoding": "base64"})
		}
		return d.nullable(object{"type": "array", "items": d.schema(t.Elem())})
	case reflect.Map:
		return d.nullable(object{"type": "object", "additionalProperties": d.schema(t.Elem())})
	case reflect.Struct:
		return d.record(t)
	}
	return object{}
}

func (d deriver) nullable(schema object) object {
	if name, isSingle := schema["type"].(string); isSingle && d.isOutput {
		schema["type"] = []string{name, "null"}
	}
	return schema
}

func (d deriver) record(t reflect.Type) object {
	listed, required := properties{}, []string{}
	for _, field := range fields(t) {
		schema := d.schema(field.Type)
		if slices.Contains(field.options, "string") {
			schema = d.nullable(object{"type": "string"})
		}
		if description := field.Tag.Get("jsonschema"); description != "" {
			schema["description"] = description
		}
		if values := field.Tag.Get("enum"); values != "" && !d.isOutput {
			schema["enum"] = strings.Split(values, ",")
		}
		listed = append(listed, property{field.key, schema})
		if !field.isOptional {
			required = append(required, field.key)
		}
	}
	return object{"type": "object", "properties": listed, "required": required}
}

type field struct {
	reflect.StructField
	key        string
	options    []string
	isOptional bool
}

// fields lists what encoding/json writes of a struct. A field hides an embedded one of the same name.
func fields(t reflect.Type, enclosing ...reflect.Type) []field {
	var own, embedded []field
	for index := range t.NumField() {
		declared := t.Field(index)
		tag := strings.Split(declared.Tag.Get("json"), ",")
		inner, isPointer := declared.Type, declared.Type.Kind() == reflect.Pointer
		if isPointer {
			inner = inner.Elem()
		}
		switch {
		case declared.Tag.Get("json") == "-" || declared.Anonymous && slices.Contains(enclosing, inner):
		case declared.Anonymous && tag[0] == "" && inner.Kind() == reflect.Struct:
			for _, promoted := range fields(inner, append(enclosing, t)...) {
				promoted.isOptional = promoted.isOptional || isPointer
				embedded = append(embedded, promoted)
			}
		case declared.IsExported():
			key, options := tag[0], tag[1:]
			if key == "" {
				key = declared.Name
			}
			isOptional := isPointer || slices.Contains(options, "omitempty") || slices.Contains(options, "omitzero")
			own = append(own, field{declared, key, options, isOptional})
		}
	}
	for _, promoted := range embedded {
		if !slices.ContainsFunc(own, func(other field) bool { return other.key == promoted.key }) {
			own = append(own, promoted)
		}
	}
	return own
}

// properties is a JSON object that keeps its order, which a map would lose.
type properties []property

type property struct {
	name   string
	schema object
}

func (listed properties) MarshalJSON() ([]byte, error) {
	var members [][]byte
	for _, property := range listed {
		members = append(members, slices.Concat(encode(property.name), []byte(":"), encode(property.schema)))
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")), nil
}

// encode is for parts of a definition, which hold nothing that JSON cannot.
func encode(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
