package importer_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"ordersaga/internal/cli/importer"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/wire/iso4217"
	"ordersaga/test/testenv"
)

// orders renders the result of reading a file: its orders, then its refusals, or the error.
func orders(file string, options importer.Options) string {
	if options.Currency == "" {
		options.Currency = "EUR"
	}
	good, bad, err := importer.ReadOrders(strings.NewReader(file), options)
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, o := range good {
		var items []string
		for _, line := range o.Draft.Items {
			items = append(items, fmt.Sprintf("{%s %d %s}", line.SKU, line.Quantity, line.UnitPrice))
		}
		lines = append(lines, fmt.Sprint(o.Key(), " ", o.Draft.CustomerID, " ", o.Draft.Currency, " ", items))
	}
	for _, refusal := range bad {
		lines = append(lines, refusal.String())
	}
	return strings.Join(lines, "\n")
}

const nameTheEncoding = "name the file's encoding with --encoding, such as --encoding windows-1252"

const clean = "order_id,sku,quantity,unit_price,customer_id\n1,007,2,2.50,ann\n1,a b,1000,1200.00,ann\n2,1E5,1,0.10,\n"

func TestAFileAsPeopleSaveItReadsLikeTheCleanOne(t *testing.T) {
	const want = "import:1 ann EUR [{007 2 2.50} {a b 1000 1200.00}]\nimport:2 guest-2 EUR [{1E5 1 0.10}]"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	for name, file := range map[string]string{
		"clean":               clean,
		"semicolons":          strings.ReplaceAll(clean, ",", ";"),
		"UTF-16 with tabs":    utf16,
		"a mark and CRLF":     "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                  strings.ReplaceAll(clean, "\n", "\r"),
		"no last line end":    strings.TrimSpace(clean),
		"spaces after commas": strings.ReplaceAll(clean, ",", ", "),
		"a title":             "sep=,\n\"Orders, 12\" records\n,,,\n" + clean,
		"empty rows":          strings.ReplaceAll(clean, "\n", "\n\n , ,,\n"),
		"trailing separators": strings.Replace(strings.ReplaceAll(clean, "\n", ",\n"), "id,\n", "id\n", 1),
		"a repeated header":   strings.Replace(clean, "\n2,", "\nORDER_ID,sku,quantity,unit_price,customer_id\n2,", 1),
		"other names, apart": "Note,Customer ID,Unit-Price,QUANTITY,StockCode,InvoiceNo\n" +
			"12\" \xff,ann,2.5,2.0,007,1\n\"a\nb\",,.1,1,1E5,2\n,,1200,1000,a b,1\n",
		"decimal commas": "order_id;sku;quantity;unit_price;customer_id\n" +
			"1;007;2;2,50 €;ann\n1;a b;1.000;1.200,00;ann\n2;1E5;1;0,1\n",
		"thousands": "order_id,sku,quantity,unit_price,customer_id\n" +
			"1,007,2,€2.50,ann\n1,a b,\"1,000\",EUR 1\u00a0200,ann\n2,1E5,1,0.10,\n",
	} {
		if got := orders(file, importer.Options{}); got != want {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func TestWhatIsAmbiguousStopsTheFileAndNamesTheFlagThatSettlesIt(t *testing.T) {
	for _, c := range []struct {
		file, stop string
		options    importer.Options
		settled    string
	}{
		{"order_id;sku;quantity;unit_price\n1;A;1;1.200\n", `line 2: the unit_price "1.200"`, importer.Options{Decimal: ","}, "1200.00"},
		{"order_id,sku,quantity,unit_price\n1,A,1.000,2\n", "--decimal", importer.Options{Decimal: "."}, "{A 1 2.00}"},
		{"order_id,sku,quantity,unit_price\n1,A ,1,2\n", "--sku-spaces", importer.Options{SKUSpaces: "keep"}, "{A  1 2.00}"},
		{"order_id,sku,quantity,unit_price\n1,A ,1,2\n", "--sku-spaces", importer.Options{SKUSpaces: "trim"}, "{A 1 2.00}"},
		{
			"order_id,sku,qty,unit_price\n1,A,3,2\n", "--column quantity=HEADER",
			importer.Options{Columns: map[string]string{"quantity": "Qty"}}, "{A 3 2.00}",
		},
		{
			"order_id,sku,StockCode,quantity,unit_price\n1,A,B,3,2\n", "--column sku=HEADER",
			importer.Options{Columns: map[string]string{"sku": "stock code"}}, "{B 3 2.00}",
		},
		{"order_id,sku,quantity,unit_price\n1,A,3,£2\n", "--currency", importer.Options{Currency: "gbp"}, "GBP [{A 3 2.00}"},
	} {
		if got := orders(c.file, importer.Options{}); !strings.Contains(got, c.stop) || strings.Contains(got, "import:") {
			t.Errorf("%q gave %s", c.file, got)
		}
		if got := orders(c.file, c.options); !strings.Contains(got, c.settled) {
			t.Errorf("%q with %+v gave %s", c.file, c.options, got)
		}
	}
}

func TestABadOrderIsRefusedWholeWithItsLineAndCause(t *testing.T) {
	for row, want := range map[string]string{
		"1,B,-1,2,":     `line 4: order "1" refused: quantity must be from 1 to 1000000, not -1`,
		"1,B,1.5,2,":    `line 4: order "1" refused: quantity "1.5" is not a whole number`,
		"1,B,1,0.001,":  `line 4: order "1" refused: unit_price 0.001 has more than the 2 decimal places of EUR`,
		"1,B,1,1.2.3,":  `line 4: order "1" refused: unit_price "1.2.3" is not a decimal number`,
		"1,B,1":         `line 4: order "1" refused: unit_price is missing`,
		"1,B\xe9,1,2,":  `line 4: order "1" refused: sku is not valid UTF-8; ` + nameTheEncoding,
		"1,B,1,2,bob":   `line 4: order "1" refused: customer_id is "bob" here, but "ann" on an earlier row`,
		"1,B,1,2,50,":   `line 4: order "1" refused: the row has more cells than the header; put quotes around a cell that holds ','`,
		"1,B,1,2,50,cy": `line 4: order "1" refused: the row has more cells than the header; put quotes around a cell that holds ','`,
	} {
		got := orders("order_id,sku,quantity,unit_price,customer_id\n1,A,1,1,ann\n2,A,1,1,\n"+row, importer.Options{})
		if want = "import:2 guest-2 EUR [{A 1 1.00}]\n" + want; got != want {
			t.Errorf("%q gave\n%s", row, got)
		}
	}
}

func TestARowWithDisplacedCellsKeepsItsOrderOut(t *testing.T) {
	got := orders("note,order_id,sku,quantity,unit_price\nx,o1,A,1,1\nred, large,o1,B,1,1\n", importer.Options{})
	if strings.Contains(got, "import:") || !strings.Contains(got, `line 3: order "o1" refused`) {
		t.Error(got)
	}
}

func TestAnOpenQuoteDoesNotSwallowTheRestOfTheFile(t *testing.T) {
	if got := orders(clean+"3,\"A,1,1,\n4,A,1,1,\n", importer.Options{}); !strings.HasPrefix(got, "line 5: a cell opens a quote") {
		t.Error(got)
	}
}

type endless struct{}

func (endless) Read(buffer []byte) (int, error) { return len(buffer), nil }

func TestAFilePastTheLimitIsRefused(t *testing.T) {
	file := io.MultiReader(strings.NewReader(clean), endless{})
	if _, _, err := importer.ReadOrders(file, importer.Options{}); !errors.Is(err, importer.ErrTooLarge) {
		t.Error(err)
	}
}

func TestALongUTF16FileIsNotCutShortInSilence(t *testing.T) {
	start, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	emptyLines := strings.Repeat("\n\x00", importer.MaxFileBytes/2)
	last := strings.Join(strings.Split("2,B,1,1,\n", ""), "\x00") + "\x00"
	file := io.MultiReader(strings.NewReader(start), strings.NewReader(emptyLines), strings.NewReader(last))
	if good, _, err := importer.ReadOrders(file, importer.Options{Currency: "EUR"}); err != nil || len(good[1].Draft.Items) != 2 {
		t.Error(good, err)
	}
}

func TestARowPastTheLimitStopsTheFile(t *testing.T) {
	if got := orders(clean+"3"+strings.Repeat(",", 1<<20), importer.Options{}); got != "line 5: the row is longer than the limit of 1 MiB" {
		t.Errorf("%.200s", got)
	}
}

func TestAnIDIsTheSameHoweverItIsQuoted(t *testing.T) {
	got := orders("order_id,sku,quantity,unit_price\n\"7\"\"x\",A,1,1\n8,A,1,1\n7\"x,B,1,1\n\"8\",B,1,1\n", importer.Options{})
	if want := `import:7"x guest-7"x EUR [{A 1 1.00} {B 1 1.00}]` + "\nimport:8 guest-8 EUR [{A 1 1.00} {B 1 1.00}]"; got != want {
		t.Error(got)
	}
}

func heapBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestAnImportHoldsLittleMoreThanItsFileThoughNoRowsAreAdjacent(t *testing.T) {
	const count, lines = 50_000, 3
	var text strings.Builder
	text.WriteString("order_id,sku,note,quantity,unit_price\n")
	for n := range count * lines {
		fmt.Fprintf(&text, "%d,SKU-%d,a note of about the usual length,1,2.50\n", n%count, n/count)
	}
	before := heapBytes()
	file, err := importer.OpenOrders(strings.NewReader(text.String()), importer.Options{Currency: "EUR"})
	if err != nil {
		t.Fatal(err)
	}
	n, held := 0, 0
	for good := range file.Batches() {
		held = max(held, heapBytes()-before)
		for _, o := range good {
			if o.Draft.Reference != strconv.Itoa(n) || o.Line != n+2 || len(o.Draft.Items) != lines || o.Draft.Items[2].SKU != "SKU-2" {
				t.Fatalf("order %d is %+v", n, o)
			}
			n++
		}
	}
	if n != count || held > 2*text.Len() {
		t.Errorf("%d orders, and %d bytes held for a file of %d", n, held, text.Len())
	}
}

func TestASKUWhoseRowsDisagreeIsRefused(t *testing.T) {
	const file = "SKU;Name;Available\nA;Pen;5\na;;1 000\nB;Ink;1\nA;Pen;5\nB;Ink;2\nC;;1000000000001\n"
	good, bad, err := importer.ReadProducts(strings.NewReader(file), importer.Options{})
	const want = `[2 {"sku":"A","name":"Pen","available":5} 1 3 {"sku":"a","available":1000} 0] ` +
		`[line 6: product "B" refused: line 4 has the same SKU with other values ` +
		`line 7: product "C" refused: available must be from 0 to 1000000000000, not 1000000000001] <nil>`
	if got := fmt.Sprint(spellProducts(good), " ", bad, " ", err); got != want {
		t.Error(got)
	}
}

func spellProducts(products []importer.Product) (spelt []string) {
	for _, p := range products {
		body, _ := json.Marshal(p)
		spelt = append(spelt, fmt.Sprintf("%d %s %d", p.Line, body, p.Repeats))
	}
	return spelt
}

func TestOnHandIsReadWhereAvailableIsAbsentOrWhereItIsChosen(t *testing.T) {
	const both = "sku,On hand,available\nA,7,5\n"
	for _, c := range []struct {
		file    string
		columns map[string]string
		want    string
	}{
		{"sku,on_hand\nA,0\n", nil, `{"sku":"A","onHand":0}`},
		{"sku,Counted\nA,7\n", map[string]string{"onHand": "Counted"}, `{"sku":"A","onHand":7}`},
		{both, nil, `{"sku":"A","available":5}`},
		{both, map[string]string{"on_hand": "On hand"}, `{"sku":"A","onHand":7}`},
		{both, map[string]string{"available": "On hand"}, `{"sku":"A","available":7}`},
		{both, map[string]string{"available": "Free"}, "no column is named Free"},
		{both, map[string]string{"available": "available", "on_hand": "On hand"}, "on_hand: the fields are sku, name, location, available"},
		{"sku,on_hand,available,Available\nA,7,5,5\n", nil, "could be available"},
		{"sku,on_hand\nA,-1\n", nil, `{"sku":"A","onHand":0}`},
		{"sku,on_hand\nA,\n", nil, `product "A" refused: on_hand`},
		{"sku,on_hand\nA,1\nA,2\n", nil, "the same SKU with other values"},
	} {
		good, bad, err := importer.ReadProducts(strings.NewReader(c.file), importer.Options{Columns: c.columns})
		if got := fmt.Sprint(spellProducts(good), bad, err); !strings.Contains(got, c.want) {
			t.Errorf("%q with %v: got %s, want %s", c.file, c.columns, got, c.want)
		}
	}
}

func TestARowOfTotalsIsNoProduct(t *testing.T) {
	good, bad, _ := importer.ReadProducts(strings.NewReader("sku,available\nA,2\nSUM,7\nTotal:,9\n"), importer.Options{})
	if len(good) != 2 || len(bad) != 1 || bad[0].Line != 4 {
		t.Error(good, bad)
	}
}

func TestTheRealDaysHaveTheirKnownTotals(t *testing.T) {
	for day, want := range map[string]string{
		"2010-12-01.csv": "136 7 3081 27007 58960.79",
		"2011-12-05.csv": "132 19 5302 44664 88741.96",
	} {
		file, err := os.Open(testenv.Retail(t, day))
		if err != nil {
			t.Fatal(err)
		}
		good, bad, err := importer.ReadOrders(file, importer.Options{Currency: "GBP"})
		file.Close()
		var total money.Sum
		var lines, units int64
		for _, o := range good {
			bought, _ := o.Draft.Check(iso4217.Find)
			total = total.Plus(money.SumOf(bought.Total))
			for _, line := range bought.Items {
				lines, units = lines+1, units+line.Quantity
			}
		}
		if got := fmt.Sprint(len(good), len(bad), lines, units, total); err != nil || got != want {
			t.Errorf("%s: %s, %v", day, got, err)
		}
	}
}

func FuzzReadOrders(f *testing.F) {
	f.Add(clean)
	f.Add(shopify + "#1,paid,5,4,45,4,1,10,A,0,true,,9\n#1,,,,,,3,10,B,0,true,,")
	f.Add("order_id,sku,quantity,line_total\n1,A,3,10\n")
	f.Add("title\nInvoiceNo;StockCode;Quantity;UnitPrice;currency\n1;\"A\"\"\";1.000;2,5 €;eur\n;;;\n2;12\";1;1;;\n")
	f.Fuzz(func(t *testing.T, file string) {
		good, bad, err := importer.ReadOrders(strings.NewReader(file), importer.Options{Currency: "EUR"})
		if err != nil && len(good)+len(bad) > 0 {
			t.Fatalf("a file that was stopped gave %v and %v", good, bad)
		}
		keys := map[string]bool{}
		for _, o := range good {
			if _, faults := o.Draft.Check(iso4217.Find); len(faults) > 0 || keys[o.Key()] {
				t.Fatalf("%+v is repeated, or breaks %v", o, faults)
			}
			keys[o.Key()] = true
		}
	})
}
