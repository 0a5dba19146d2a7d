package tuple_test

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"ordersaga/internal/domain/document"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/store/tuple"
)

// stored has each type that a table keeps as tuples.
type stored struct {
	Purchase *purchase.Purchase
	Journal  message.Journal
	Progress saga.Progress
}

var codec = tuple.For(reflect.TypeFor[stored]())

func parse(text string) (value stored, err error) {
	err = codec.Parse(text, reflect.ValueOf(&value).Elem())
	return value, err
}

func write(t rapid.TB, value stored) string {
	text, err := codec.Append(nil, reflect.ValueOf(&value).Elem())
	if err != nil || !json.Valid(text) {
		t.Fatalf("wrote %s: %v", text, err)
	}
	return string(text)
}

var samples = map[reflect.Type][]any{
	reflect.TypeFor[time.Time](): {
		time.UnixMicro(1_800_000_000_123_456).UTC(), time.Unix(0, 0).UTC(), time.Unix(1e9, 1).UTC(),
		time.Unix(1e9, 0).In(time.FixedZone("", 3600)),
	},
	reflect.TypeFor[money.Decimal]():   {money.Decimal{Scale: 2}, money.Decimal{Units: -1205, Scale: 3}, money.Decimal{Units: 7}},
	reflect.TypeFor[money.Optional]():  {money.Optional("0"), money.Optional("0.00"), money.Optional("1.50")},
	reflect.TypeFor[document.Object](): {document.Object(`{}`), document.Object(`{"a":[0,"]"]}`)},
	reflect.TypeFor[json.RawMessage](): {json.RawMessage(`""`), json.RawMessage(`{"city":"Łódź"}`)},
}

// fill gives each part of a value its zero value or a random one.
func fill(t *rapid.T, value reflect.Value) {
	if rapid.IntRange(0, 3).Draw(t, "zero") == 0 {
		return
	}
	part := func() reflect.Value {
		element := reflect.New(value.Type().Elem()).Elem()
		fill(t, element)
		return element
	}
	switch kind := value.Kind(); {
	case samples[value.Type()] != nil:
		value.Set(reflect.ValueOf(rapid.SampledFrom(samples[value.Type()]).Draw(t, "sample")))
	case kind == reflect.String:
		value.SetString(rapid.String().Draw(t, "text"))
	case kind == reflect.Bool:
		value.SetBool(true)
	case kind == reflect.Struct:
		for i := range value.NumField() {
			fill(t, value.Field(i))
		}
	case kind == reflect.Pointer:
		value.Set(part().Addr())
	case kind == reflect.Slice:
		for range rapid.IntRange(1, 3).Draw(t, "length") {
			value.Set(reflect.Append(value, part()))
		}
	case kind == reflect.Map:
		value.Set(reflect.MakeMap(value.Type()))
		for range rapid.IntRange(0, 3).Draw(t, "length") {
			value.SetMapIndex(reflect.ValueOf(rapid.String().Draw(t, "key")).Convert(value.Type().Key()), part())
		}
	default:
		value.SetInt(rapid.Int64().Draw(t, "number"))
	}
}

func TestAnyValueReadsBackTheSameFromTuplesAndFromTheFirstReleasesJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var want stored
		fill(t, reflect.ValueOf(&want).Elem())
		named, err := json.Marshal([]any{want.Purchase, want.Journal, want.Progress})
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range []string{write(t, want), string(named)} {
			got, err := parse(text)
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Fatalf("%s: %v\n%s", text, err, diff)
			}
		}
	})
}

const example = `[[["bob",[["A",2,2.50,0,null,0]],"USD"],5.00,1800000000000000],[["OrderPlaced",1800000000000000]],{"payment":["done",1]}]`

func TestTheStoredFormatStays(t *testing.T) {
	at := time.Unix(1_800_000_000, 0).UTC()
	lines := []purchase.Line{{SKU: "A", Quantity: 2, UnitPrice: money.Decimal{Units: 250, Scale: 2}, Tax: "0"}}
	got := write(t, stored{
		Purchase: &purchase.Purchase{
			Draft: purchase.Draft{CustomerID: "bob", Items: lines, Currency: "USD"}, Total: money.Decimal{Units: 500, Scale: 2}, PlacedAt: at,
		},
		Journal: message.Journal{{Type: message.OrderPlaced, Time: at}}, Progress: saga.Progress{message.Payment: {Result: message.Done, Seq: 1}},
	})
	if got != example {
		t.Errorf("got %s", got)
	}
}

func TestDamagedTextIsRefused(t *testing.T) {
	damaged := []string{example + "x", "x" + example, `[0,0,0,0]`, `[[7]]`, `[0,[[5]]]`, `[0,0,{1:[]}]`, `[0 0]`, `[0,]`}
	damaged = append(damaged, example+"\x00x", example+"\n", `0`, `[0,[0]]`)
	for length := range len(example) {
		damaged = append(damaged, example[:length])
	}
	for _, text := range damaged {
		if got, err := parse(text); err == nil {
			t.Errorf("%q was read as %+v", text, got)
		}
	}
}

// FuzzParse holds that whatever is read can be written, and read again.
func FuzzParse(f *testing.F) {
	f.Add(example)
	f.Fuzz(func(t *testing.T, text string) {
		if value, err := parse(text); err == nil {
			if _, err := parse(write(t, value)); err != nil {
				t.Errorf("%q: %v", text, err)
			}
		}
	})
}
