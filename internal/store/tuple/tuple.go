// Package tuple writes JSON in which a struct is the list of its fields, without their names. That halves the values
// which every order stores. A field with its zero value is 0, or null if it spells its own JSON, and those at the end are left out.
//
// So the order of a struct's fields is part of the stored format: add new ones at the end.
package tuple

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/segmentio/encoding/json"
)

// Codec writes and reads the values of one type.
type Codec struct {
	kind reflect.Kind
	// An instant is written as Unix microseconds. A type that is ownJSON is left to its own methods.
	instant, ownJSON bool
	// fields is set for a struct, and element for a pointer, a slice or a map.
	fields  []*Codec
	element *Codec
}

// For returns the codec of a type. It panics on one that it has no way to write.
func For(t reflect.Type) *Codec {
	c := &Codec{kind: t.Kind(), instant: t == reflect.TypeFor[time.Time]()}
	switch {
	case c.kind != reflect.Pointer && t.Implements(reflect.TypeFor[json.Marshaler]()):
		c.ownJSON = true
	case c.kind == reflect.Struct:
		for field := range t.Fields() {
			c.fields = append(c.fields, For(field.Type))
		}
	case c.kind == reflect.Pointer, c.kind == reflect.Slice, c.kind == reflect.Map && t.Key().Kind() == reflect.String:
		c.element = For(t.Elem())
	case !slices.Contains([]reflect.Kind{reflect.String, reflect.Int, reflect.Int64, reflect.Bool}, c.kind):
		panic("tuple: cannot write a " + t.String())
	}
	return c
}

// Append writes a value, which must be addressable.
func (c *Codec) Append(out []byte, value reflect.Value) ([]byte, error) {
	if c.instant {
		if at := value.Addr().Interface().(*time.Time); at.Location() == time.UTC && at.Unix() > 0 && at.Nanosecond()%1000 == 0 {
			return strconv.AppendInt(out, at.UnixMicro(), 10), nil
		}
	}
	switch {
	case c.ownJSON:
		return json.Append(out, value.Addr().Interface(), 0)
	case c.kind == reflect.String:
		return json.AppendEscape(out, value.String(), 0), nil
	case c.kind == reflect.Bool:
		return strconv.AppendBool(out, value.Bool()), nil
	case c.kind == reflect.Struct:
		return c.appendFields(out, value)
	case c.element == nil:
		return strconv.AppendInt(out, value.Int(), 10), nil
	case value.IsNil():
		return append(out, "null"...), nil
	case c.kind == reflect.Pointer:
		return c.element.Append(out, value.Elem())
	case c.kind == reflect.Slice:
		return c.appendElements(out, value)
	}
	return c.appendEntries(out, value)
}

func (c *Codec) appendFields(out []byte, value reflect.Value) (_ []byte, err error) {
	out = append(out, '[')
	end := len(out) // That of the last field which is not zero.
	for i, field := range c.fields {
		switch out = separate(out, i); {
		case !value.Field(i).IsZero():
			if out, err = field.Append(out, value.Field(i)); err != nil {
				return out, err
			}
			end = len(out)
		case field.ownJSON:
			out = append(out, "null"...)
		default:
			out = append(out, '0')
		}
	}
	return append(out[:end], ']'), nil
}

func (c *Codec) appendElements(out []byte, list reflect.Value) (_ []byte, err error) {
	out = append(out, '[')
	for i := 0; i < list.Len() && err == nil; i++ {
		out, err = c.element.Append(separate(out, i), list.Index(i))
	}
	return append(out, ']'), err
}

func (c *Codec) appendEntries(out []byte, entries reflect.Value) (_ []byte, err error) {
	keys, element := entries.MapKeys(), reflect.New(entries.Type().Elem()).Elem()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	out = append(out, '{')
	for i := 0; i < len(keys) && err == nil; i++ {
		element.Set(entries.MapIndex(keys[i]))
		out, err = c.element.Append(append(json.AppendEscape(separate(out, i), keys[i].String(), 0), ':'), element)
	}
	return append(out, '}'), err
}

// separate puts a comma before each member of a list but the first.
func separate(out []byte, index int) []byte {
	if index > 0 {
		return append(out, ',')
	}
	return out
}
