package upgrade

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/segmentio/encoding/json"

	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// This file gives stored JSON the names of its fields back.
//
// Format 2 wrote the values that every order has as tuples: a struct was the list of its fields, such as ["MUG",2,9.50].
// A field with its zero value was null if its type spelled its own JSON, and 0 otherwise. Such fields at the end were left out.
// Format 1 wrote the names, and format 2 left those rows as they were.

// layout appends a stored value to a buffer, as JSON with the names of its fields.
type layout func(out, stored []byte) ([]byte, error)

// field is one place in a tuple. A field without a name is an embedded struct, whose fields join those around it.
type field struct {
	name   string
	layout layout
	// zeroIsValue marks an amount, for which 0 is not the same as no amount.
	zeroIsValue bool
}

func plain(names ...string) (fields []field) {
	for _, name := range names {
		fields = append(fields, field{name: name, layout: asItIs})
	}
	return fields
}

func amounts(names ...string) []field {
	fields := plain(names...)
	for i := range fields {
		fields[i].zeroIsValue = true
	}
	return fields
}

func nested(name string, inner layout) []field { return []field{{name: name, layout: inner}} }

// These are frozen: they say what format 2 wrote, whatever today's types look like.
var (
	factLayout = tuple(plain("type"), nested("time", instant), plain("reason", "detail", "actor", "step", "settled", "inDoubt"),
		nested("action", tuple(plain("type", "clientSecret", "redirectUrl"))), plain("data", "providerReference"),
		amounts("refundAmount", "refundTax"), nested("expiresAt", instant))
	journalLayout = listOf(factLayout)
	linesLayout   = listOf(tuple(plain("sku", "quantity"), amounts("unitPrice"), plain("name"), amounts("discount", "tax")))
	draftLayout   = tuple(plain("customerId"), nested("items", linesLayout),
		plain("currency", "reference", "channel", "email", "shippingAddress", "paymentMethod", "paymentCustomer", "plan", "metadata"),
		nested("charges", listOf(tuple(plain("kind", "code"), amounts("amount", "tax")))),
		plain("taxIncluded", "billingAddress"), amounts("expectedTotal"))
	purchaseLayout = tuple(nested("", draftLayout), amounts("total"), nested("placedAt", instant), plain("captureMode", "dispatchMode", "erased"))
	reportLayout   = tuple(plain("result", "seq", "detail", "reference", "provider", "simulated"), nested("notice", factLayout),
		plain("noticeSeq", "accepted", "overruled", "inDoubt", "disputed", "wasPending", "skipped", "data"),
		nested("expiresAt", instant), plain("undoReference"), amounts("undoAmount"))

	// columnLayouts has the layout of each column that held tuples, in whichever table it stands.
	columnLayouts = map[string]layout{
		"items": linesLayout, "journal": journalLayout, "purchase": purchaseLayout, "progress": mapOf(reportLayout),
		"sightings": listOf(tuple(plain("orderId", "at", "flow", "flagged", "attempt"))),
	}
)

func asItIs(out, stored []byte) ([]byte, error) { return append(out, stored...), nil }

// instant spells a time, which was stored as Unix microseconds if it was in UTC.
func instant(out, stored []byte) ([]byte, error) {
	if stored[0] == '"' {
		return asItIs(out, stored)
	}
	micros, err := strconv.ParseInt(string(stored), 10, 64)
	return strconv.AppendQuote(out, time.UnixMicro(micros).UTC().Format(time.RFC3339Nano)), err
}

func tuple(groups ...[]field) layout {
	fields := slices.Concat(groups...)
	return func(out, stored []byte) (_ []byte, err error) {
		if hasNames := stored[0] != '['; hasNames {
			return asItIs(out, stored)
		}
		var values []json.RawMessage
		if _, err := json.Parse(stored, &values, json.ZeroCopy); err != nil || len(values) > len(fields) {
			return out, cmp.Or(err, fmt.Errorf("a tuple has %d fields, and at most %d were expected", len(values), len(fields)))
		}
		out = append(out, '{')
		for i := 0; i < len(values) && err == nil; i++ {
			out, err = fields[i].append(out, values[i])
		}
		return append(out, '}'), err
	}
}

func (f field) append(out, stored []byte) ([]byte, error) {
	switch value := string(stored); {
	case value == "null", value == "0" && !f.zeroIsValue:
		return out, nil
	case f.name != "":
		return f.layout(append(strconv.AppendQuote(separate(out), f.name), ':'), stored)
	}
	embedded, err := f.layout(nil, stored)
	if err != nil || len(embedded) <= len("{}") {
		return out, err
	}
	return append(separate(out), embedded[1:len(embedded)-1]...), nil
}

func listOf(element layout) layout {
	return func(out, stored []byte) ([]byte, error) {
		var values []json.RawMessage
		_, err := json.Parse(stored, &values, json.ZeroCopy)
		if values == nil {
			return append(out, "null"...), err
		}
		out = append(out, '[')
		for i := 0; i < len(values) && err == nil; i++ {
			out, err = element(separate(out), values[i])
		}
		return append(out, ']'), err
	}
}

func mapOf(element layout) layout {
	return func(out, stored []byte) ([]byte, error) {
		var values map[string]json.RawMessage
		_, err := json.Parse(stored, &values, json.ZeroCopy)
		keys := slices.Sorted(maps.Keys(values))
		out = append(out, '{')
		for i := 0; i < len(keys) && err == nil; i++ {
			out, err = element(append(json.AppendEscape(separate(out), keys[i], 0), ':'), values[keys[i]])
		}
		return append(out, '}'), err
	}
}

// separate puts a comma before each member of a list or an object but the first.
func separate(out []byte) []byte {
	if last := out[len(out)-1]; last == '[' || last == '{' {
		return out
	}
	return append(out, ',')
}

// readTuples decodes a stored value whose row is not kept.
func readTuples[T any](stored []byte, from layout, into *T) error {
	named, err := from(nil, stored)
	return cmp.Or(err, json.Unmarshal(named, into))
}

// converter converts one page of a table.
type converter = func(context.Context, *engine.Conversion) error

// withFieldNames gives a page's rows the names of their fields, and then hands the page on. It leaves a damaged row out of the page.
func withFieldNames(table *store.Spec, next converter) converter {
	return func(ctx context.Context, page *engine.Conversion) error {
		var sound []store.Row
		for _, stored := range page.Rows {
			if row, err := nameFields(table, stored); err != nil {
				page.Skip(err)
			} else {
				sound = append(sound, row)
			}
		}
		if page.Rows = sound; len(sound) == 0 {
			return nil
		}
		return next(ctx, page)
	}
}

func nameFields(table *store.Spec, stored store.Row) (store.Row, error) {
	row := slices.Clone(stored)
	for i, column := range table.Columns {
		if from := columnLayouts[column.Name]; from != nil && row[i].Text != "" {
			named, err := from(nil, []byte(row[i].Text))
			if err != nil {
				return nil, fmt.Errorf("reading %s.%s of %q: %w", table.Name, column.Name, row[0].Text, err)
			}
			row[i].Text = string(named)
		}
	}
	return row, nil
}

// storeAsTheyAre ends the conversion of a table whose rows needed nothing but the names of their fields.
func storeAsTheyAre(table *store.Spec) converter {
	return func(_ context.Context, page *engine.Conversion) error {
		for _, row := range page.Rows {
			page.Replace(table, row)
		}
		return nil
	}
}
