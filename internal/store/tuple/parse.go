package tuple

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/segmentio/encoding/json"
)

// Parse reads what Append wrote into a zero value, which must be addressable. It also takes a struct as an object
// with its fields' names, which is how the first release stored them.
func (c *Codec) Parse(text string, into reflect.Value) error {
	p := parser{text: text}
	if p.value(c, into); strings.TrimLeft(text[p.at:], " ") != "" {
		p.fail("the end")
	}
	return p.err
}

// parser stands at the end of the text after its first error.
type parser struct {
	text string
	at   int
	err  error
}

func (p *parser) fail(wanted string) {
	if p.err == nil {
		p.err = fmt.Errorf("expected %s at byte %d", wanted, p.at)
	}
	p.at = len(p.text)
}

// peek returns the next byte that is no space, or 0 at the end.
func (p *parser) peek() byte {
	for ; p.at < len(p.text); p.at++ {
		if next := p.text[p.at]; next != ' ' {
			return next
		}
	}
	return 0
}

func (p *parser) take(wanted byte) bool {
	found := p.peek() == wanted
	if found {
		p.at++
	}
	return found
}

func (p *parser) expect(wanted byte) {
	if !p.take(wanted) {
		p.fail(strconv.QuoteRune(rune(wanted)))
	}
}

// more reports whether a list or an object has a member with the index, and otherwise passes its closing bracket.
func (p *parser) more(index int, closing byte) bool {
	if p.take(closing) {
		return false
	}
	if index > 0 {
		p.expect(',')
	}
	return p.err == nil
}

func (p *parser) value(c *Codec, into reflect.Value) {
	switch next := p.peek(); {
	case next == 'n' && strings.HasPrefix(p.text[p.at:], "null"):
		p.at += len("null")
	case c.instant && next != '"':
		*into.Addr().Interface().(*time.Time) = time.UnixMicro(p.integer()).UTC()
	case c.ownJSON, c.kind == reflect.Bool, c.kind == reflect.Struct && next == '{':
		p.plainJSON(into)
	case c.kind == reflect.String:
		into.SetString(p.string())
	case c.kind == reflect.Struct:
		p.fields(c, into)
	case c.element == nil:
		into.SetInt(p.integer())
	case c.kind == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		p.value(c.element, into.Elem())
	case c.kind == reflect.Slice:
		p.elements(c, into)
	default:
		p.entries(c, into)
	}
}

// plainJSON gives the JSON library just the one value, since it scans all that it is given.
func (p *parser) plainJSON(into reflect.Value) {
	end := p.valueEnd()
	if rest, err := json.Parse([]byte(p.text[p.at:end]), into.Addr().Interface(), json.ZeroCopy); err != nil || len(rest) > 0 {
		p.fail("a " + into.Type().String())
		return
	}
	p.at = end
}

// valueEnd finds the first punctuation that lies outside the next value's strings and brackets.
func (p *parser) valueEnd() int {
	depth, quoted := 0, false
	for i := p.at; i < len(p.text); i++ {
		switch c := p.text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[' || c == '{':
			depth++
		case depth == 0 && strings.IndexByte(",:]}", c) >= 0:
			return i
		case c == ']' || c == '}':
			depth--
		}
	}
	return len(p.text)
}

func (p *parser) integer() int64 {
	end := p.at
	for end < len(p.text) && (p.text[end] == '-' || (p.text[end] >= '0' && p.text[end] <= '9')) {
		end++
	}
	number, err := strconv.ParseInt(p.text[p.at:end], 10, 64)
	if err != nil {
		p.fail("a whole number")
		return 0
	}
	p.at = end
	return number
}

func (p *parser) string() string {
	if p.peek() == '"' {
		if text, _, closed := strings.Cut(p.text[p.at+1:], `"`); closed && !strings.Contains(text, `\`) {
			p.at += len(text) + len(`""`)
			return text
		}
	}
	var text string
	p.plainJSON(reflect.ValueOf(&text).Elem())
	return text
}

func (p *parser) fields(c *Codec, into reflect.Value) {
	p.expect('[')
	for i := 0; p.more(i, ']'); i++ {
		if i == len(c.fields) {
			p.fail("no further field")
			return
		}
		if zero := !c.fields[i].ownJSON && p.take('0'); !zero {
			p.value(c.fields[i], into.Field(i))
		}
	}
}

func (p *parser) elements(c *Codec, into reflect.Value) {
	const usualLength = 2
	p.expect('[')
	into.Grow(usualLength)
	for i := 0; p.more(i, ']'); i++ {
		into.Grow(1)
		into.SetLen(i + 1)
		p.value(c.element, into.Index(i))
	}
}

func (p *parser) entries(c *Codec, into reflect.Value) {
	key, element := reflect.New(into.Type().Key()).Elem(), reflect.New(into.Type().Elem()).Elem()
	p.expect('{')
	into.Set(reflect.MakeMap(into.Type()))
	for i := 0; p.more(i, '}'); i++ {
		key.SetString(p.string())
		p.expect(':')
		element.SetZero()
		p.value(c.element, element)
		into.SetMapIndex(key, element)
	}
}
