package importer_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/quick"

	"ordersaga/internal/cli/importer"
	"ordersaga/internal/wire/iso4217"
)

// bills renders each order of a file with all of its amounts, then the notices, or the error.
func bills(file string, options importer.Options) string {
	options.Currency = "EUR"
	good, notices, err := importer.ReadOrders(strings.NewReader(file), options)
	var lines []string
	for _, o := range good {
		bought, _ := o.Draft.Check(iso4217.Find)
		parts := []string{fmt.Sprint(o.Key(), " ", bought.Total)}
		part := func(label, value string) {
			if value != "" {
				parts[len(parts)-1] += label + value
			}
		}
		for _, line := range bought.Items {
			parts = append(parts, fmt.Sprintf("%s %dx%s", line.SKU, line.Quantity, line.UnitPrice))
			part(" off ", string(line.Discount))
			part(" tax ", string(line.Tax))
		}
		for _, charge := range bought.Charges {
			parts = append(parts, fmt.Sprint(charge.Label(), " ", charge.Amount))
			part(" tax ", string(charge.Tax))
		}
		if bought.TaxIncluded {
			parts = append(parts, "tax included")
		}
		lines = append(lines, strings.Join(parts, ", "))
	}
	return render(lines, notices, err)
}

// stock renders each product of a file, then the notices, or the error.
func stock(file string, options importer.Options) string {
	good, notices, err := importer.ReadProducts(strings.NewReader(file), options)
	var lines []string
	for _, p := range good {
		switch {
		case p.Tracked != nil && !*p.Tracked:
			lines = append(lines, fmt.Sprintf("%s %q untracked", p.SKU, p.Name))
		case p.OnHand != nil:
			lines = append(lines, fmt.Sprintf("%s %q %d on hand", p.SKU, p.Name, *p.OnHand))
		default:
			lines = append(lines, fmt.Sprintf("%s %q %d", p.SKU, p.Name, *p.Available))
		}
	}
	return render(lines, notices, err)
}

func render(lines []string, notices []importer.Notice, err error) string {
	if err != nil {
		return "stopped: " + err.Error()
	}
	for _, notice := range notices {
		lines = append(lines, notice.String())
	}
	return strings.Join(lines, "\n")
}

// columns takes pairs of a field and a header.
func columns(pairs ...string) importer.Options {
	options := importer.Options{Columns: map[string]string{}}
	for i := 0; i < len(pairs); i += 2 {
		options.Columns[pairs[i]] = pairs[i+1]
	}
	return options
}

// expect compares lines. A wanted line that ends in "..." matches any that begins with the rest.
func expect(t *testing.T, got string, want ...string) {
	t.Helper()
	lines := strings.Split(got, "\n")
	same := len(lines) == len(want)
	for i := 0; same && i < len(want); i++ {
		start, open := strings.CutSuffix(want[i], "...")
		same = lines[i] == want[i] || (open && strings.HasPrefix(lines[i], start))
	}
	if !same {
		t.Errorf("got\n%s\nwant\n%s", got, strings.Join(want, "\n"))
	}
}

const (
	shopify = "Name,Financial Status,Shipping,Taxes,Total,Discount Amount," +
		"Lineitem quantity,Lineitem price,Lineitem sku,Lineitem discount,Lineitem taxable,Cancelled at,Id\n"
)

func TestAShopifyOrderCostsItsTotal(t *testing.T) {
	for name, c := range map[string]struct{ rows, want string }{
		"tax added": {
			"#1,,5,4,45,4,1,10,A,0,true,,9\n#1,,,,,,3,10,B,0,true,,",
			"import:#1 45.00, A 1x10.00 tax 1.00, B 3x10.00 tax 3.00, shipping 5.00, discount 4.00",
		},
		"tax included":        {"#1,,5,2,17,0,1,12,A,0,true,,9", "import:#1 17.00, A 1x12.00 tax 2.00, shipping 5.00, tax included"},
		"a line without tax":  {"#1,,0,1,21,0,1,10,A,,false,,9\n#1,,,,,,1,10,B,,true,,", "import:#1 21.00, A 1x10.00, B 1x10.00 tax 1.00"},
		"tax on shipping":     {"#1,,6,1,6,0,1,0,A,0,true,,9", "import:#1 6.00, A 1x0.00, shipping 6.00 tax 1.00, tax included"},
		"two discounts":       {"#1,,0,0,5,3,1,10,A,2,true,,9", "import:#1 5.00, A 1x10.00 off 2.00, discount 3.00"},
		"one within another":  {"#1,,0,0,7,3,1,10,A,2,true,,9", "import:#1 7.00, A 1x10.00 off 2.00, discount 1.00"},
		"free shipping":       {"#1,,5,0,2,5,1,2,A,0,true,,9", "import:#1 2.00, A 1x2.00, shipping 5.00, discount 5.00"},
		"a lost line":         {"#1,,0,0,30,0,1,10,A,0,true,,9", `line 2: order "#1" refused: total is 30.00, but the order adds up to 10.00`},
		"a lost first line":   {"#1,,,,,,1,10,B,0,true,,", `line 2: order "#1" refused: total is missing`},
		"a negative discount": {"#1,,0,0,7,-3,1,10,A,0,true,,9", `line 2: order "#1" refused: discount must not be negative`},
		"two with one name":   {"#1,,0,0,8,0,1,4,A,,,,9\n#1,,0,0,8,0,1,4,A,,,,7", `line 3: order "#1" refused: other_id is "7" here...`},
	} {
		t.Run(name, func(t *testing.T) { expect(t, bills(shopify+c.rows, importer.Options{}), c.want) })
	}
}

func TestAShopifyOrderHasItsNamesAndAddresses(t *testing.T) {
	const file = "Name,Email,Currency,Total,Duties,Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku," +
		"Billing Name,Shipping Name,Shipping Address1,Shipping Zip,Shipping Phone\n" +
		"#7,eve@example.org,gbp,5.50,1.50,2,Pencil,2.00,'0042,Eve Ltd,Eve,\"1, Quay\",'01234,'+44 1\n"
	good, notices, err := importer.ReadOrders(strings.NewReader(file), importer.Options{})
	if len(good) != 1 {
		t.Fatal(notices, err)
	}
	body, _ := json.Marshal(good[0].Draft)
	expect(t, string(body), `{"customerId":"guest-#7","items":[{"sku":"0042","quantity":2,"unitPrice":2.00,"name":"Pencil"}],`+
		`"currency":"GBP","reference":"#7","channel":"import","email":"eve@example.org",`+
		`"shippingAddress":{"address1":"1, Quay","name":"Eve","phone":"+44 1","zip":"01234"},`+
		`"charges":[{"kind":"fee","amount":1.50}],"billingAddress":{"name":"Eve Ltd"},"expectedTotal":5.50}`)
}

func TestWithdrawnOrdersAreSkipped(t *testing.T) {
	const file = shopify + "#1,Voided,0,0,2,0,1,1,A,,,,\n#1,,,,,,1,1,B,,,,\n#2,refunded,0,0,1,0,1,1,A,,,,\n#3,paid,0,0,1,0,1,1,A,,,3 May,\n" +
		"#4,pending,0,0,1,0,1,1,A,,,,\n"
	expect(t, bills(file, importer.Options{}), "import:#4 1.00, A 1x1.00",
		`line 2: order "#1" skipped: it is voided`, `line 4: order "#2" skipped: it is refunded`, `line 5: order "#3" skipped: it is cancelled`)
	const byLine = "order_id,sku,quantity,unit_price,State\n1,A,1,1,open\n1,B,1,1,canceled\n2,A,1,1,canceled\n"
	expect(t, bills(byLine, columns("status", "State")),
		`line 2: order "1" refused: only some of its rows are canceled`, `line 4: order "2" skipped: it is canceled`)
}

func TestALineWithoutAnOrderIDStopsTheFile(t *testing.T) {
	expect(t, bills(shopify+"#1,,0,0,2,0,1,1,A,,,,9\n#1,,,,,,1,1,B,,,,\n", columns("order_id", "Id")),
		`stopped: line 3: "Id" is empty, so some order would be placed without its "B"...`)
	expect(t, bills("order_id,sku,quantity,unit_price\n1,A,1,1\n,Total,1,1\n,,1,1\n", importer.Options{}),
		"import:1 1.00, A 1x1.00", "line 3: row refused: order_id is required", "line 4: row refused: order_id is required")
}

func TestAPlainFileIsPricedAsReleasedUntilItsOtherColumnsAreNamed(t *testing.T) {
	const file = "order_id,sku,quantity,unit_price,Shipping,VAT\n'01,A,2,5,3,1\n"
	expect(t, bills(file, importer.Options{}),
		"import:'01 10.00, A 2x5.00", `line 1: warning: the column "Shipping" is not read without --column shipping="Shipping"`,
		`line 1: warning: the column "VAT" looks like money...`)
	expect(t, bills(file, columns("shipping", "Shipping", "line_tax", "VAT")), "import:'01 14.00, A 2x5.00 tax 1.00, shipping 3.00")
	expect(t, bills(file, columns("tax", "Shipping", "line_tax", "VAT")), `line 2: order "'01" refused: the file has both tax and line_tax...`)
}

func TestALineTotalIsChargedExactly(t *testing.T) {
	const header = "order_id,sku,quantity,line_total\n"
	expect(t, bills(header+"1,A,3,10\n2,A,0,10\n3,A,1,\n", importer.Options{}), "import:1 10.00, A 3x3.34 off 0.02",
		`line 3: order "2" refused: quantity must be from 1...`, `line 4: order "3" refused: line_total is missing`)
	err := quick.Check(func(quantity uint16, cents uint32) bool {
		total := fmt.Sprintf("%d.%02d", cents/100, cents%100)
		return strings.HasPrefix(bills(fmt.Sprintf("%s1,A,%d,%s", header, int(quantity)+1, total), importer.Options{}), "import:1 "+total+",")
	}, nil)
	if err != nil {
		t.Error(err)
	}
}

func TestASourceKeepsItsOrdersApart(t *testing.T) {
	const header = "order_id,sku,quantity,unit_price\n"
	expect(t, orders(header+"7,A,1,1", importer.Options{Source: "eu"}), "import/eu:7 guest-eu:7 EUR [{A 1 1.00}]")
	expect(t, orders(header+"eu:7,A,1,1", importer.Options{}), "import:eu:7 guest-eu:7 EUR [{A 1 1.00}]")
	expect(t, orders(header+"7,A,1,1", importer.Options{Source: "e:u"}), "--source must be...")
}

func TestARoundedIDStopsTheFile(t *testing.T) {
	const header = "order_id;sku;quantity;unit_price\n1;A;1;1\n"
	expect(t, bills(header+"1,23E+11;A;1;1", importer.Options{}), "stopped: line 3: a spreadsheet has rounded the order_id to 1,23E+11...")
	expect(t, bills(header+"2;4E+11;1;1", importer.Options{}), "stopped: line 3: a spreadsheet has rounded the sku to 4E+11...")
	expect(t, stock("sku,available\n4.1e+12,1", importer.Options{}), "stopped: line 2: a spreadsheet has rounded the sku to 4.1e+12...")
}

func TestShopifysProductExportIsReadInBothSpellings(t *testing.T) {
	const rows = "tee,Tee,S,T-S,shopify,2\ntee,,M,'0071,shopify,-3\ntee,,,,,\ncap,Cap,Default Title,'70s,shopify,1\n" +
		"pdf,Guide,Default Title,PDF,,0\npin,Pin,Default Title,,shopify,4\n"
	for _, header := range []string{
		"Handle,Title,Option1 Value,Variant SKU,Variant Inventory Tracker,Variant Inventory Qty\n",
		"URL handle,Title,Option1 value,SKU,Inventory tracker,Inventory quantity\n",
	} {
		expect(t, stock(header+rows, importer.Options{}), `T-S "Tee - S" 2`, `0071 "Tee - M" 0`, `'70s "Cap" 1`,
			`line 3: warning: product "0071" is oversold: available is -3, and is set to 0`,
			`line 6: product "PDF" skipped: the file does not track this product's stock`, `line 7: product "" refused: sku is required; to use the name...`)
	}
}

func TestShopifysInventoryIsAddedUpOverLocations(t *testing.T) {
	const file = "Handle,Title,SKU,Location,Available (not editable),On hand (current),On hand (new)\n" +
		"a,Ash,A,Shop,-1,2,\na,Ash,A,Depot,5,5,9\na,Ash,A,Van,Not stocked,Not stocked,\nb,Box,B,Shop,not stocked,not stocked,\n"
	const unread, unstocked = `line 3: warning: the column "On hand (new)" is not read...`, `line 5: product "B" skipped: it is not stocked`
	expect(t, stock(file, importer.Options{}), `A "Ash" 4`, unread, unstocked)
	expect(t, stock(file, columns("on_hand", "On hand (current)")), `A "Ash" 7 on hand`, unread, unstocked)
	expect(t, stock(file+"a,Ash,A,Loft,,,\n", importer.Options{}),
		unread, `line 6: product "A" refused: this row has no count...`, unstocked)
	expect(t, stock(file+"a,Ash,A,Shop,3,3,\n", importer.Options{}),
		unread, `line 6: product "A" refused: line 2 has the same SKU...`, unstocked)
}

func TestWooCommercesProductExportIsRead(t *testing.T) {
	const file = "ID,Type,SKU,Name,In stock?,Stock,Low stock amount\n1,simple,A,Ash,1,6,2\n2,simple,B,Box,backorder,'-2,\n" +
		"3,simple,C,Cap,0,,\n4,variable,D,Dye,1,,\n5,variation,D-1,Dye - Red,1,parent,\n"
	expect(t, stock(file, importer.Options{}), `A "Ash" 6`, `B "Box" 0`, `C "Cap" 0`, `D "Dye" untracked`,
		`line 3: warning: product "B" is oversold...`, `line 6: product "D-1" skipped: it shares its parent's stock`)
}

func TestAnotherEncodingIsReadOnlyWhenItIsNamed(t *testing.T) {
	const file = "sku,name,available\nA,Cr\xe8me,1\n"
	expect(t, stock(file, importer.Options{}), `line 2: product "A" refused: name is not valid UTF-8; `+nameTheEncoding)
	expect(t, stock(file, importer.Options{Encoding: "windows-1252"}), `A "Crème" 1`)
	expect(t, stock(file, importer.Options{Encoding: "utf-8"}), `line 2: product "A" refused: name has a character that does not fit...`)
	expect(t, stock(file, importer.Options{Encoding: "ansi"}), `stopped: --encoding "ansi" is not known...`)
	expect(t, bills("Name,Lineitem quantity,Lineitem price,Lineitem sku,Shipping City\n#1,1,1,A,K\xf6ln", importer.Options{}),
		`line 2: order "#1" refused: shipping_city is not valid UTF-8...`)
}

func TestAWorkbookIsNamedAsOne(t *testing.T) {
	for _, file := range []string{"PK\x03\x04\x14\x00[Content_Types].xml", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1Workbook"} {
		expect(t, bills(file, importer.Options{}), "stopped: this is a workbook; save it as CSV")
		expect(t, stock(file, importer.Options{Encoding: "windows-1252"}), "stopped: this is a workbook; save it as CSV")
	}
}

func TestAMissingColumnIsShownWithTheWholeHeaderAndTheLikelyOnes(t *testing.T) {
	got := bills("Sales in May\norder_id,sku,unit_price,"+strings.Repeat("A long remark,", 70)+"Qty sold,Units\n", importer.Options{})
	expect(t, got, `stopped: no column is named quantity: line 2 has "order_id", "sku", "unit_price", `+
		strings.Repeat(`"A long remark", `, 70)+
		`"Qty sold", "Units"; say which to use with --column quantity=HEADER (perhaps "Qty sold" or "Units"); `+
		"or, if each row is one unit, --quantity 1")
}

func TestAFileThatMixesLineEndsLosesNoRow(t *testing.T) {
	for name, file := range map[string]string{
		"a last LF":          "sku,available,note\rA,1,x\rB,2,y\r\n",
		"a title with LF":    "Stock\nsku,available,note\rA,1,x\rB,2,y\r",
		"LF in a cell":       "sku,available,note\rA,1,\"x\ny\"\rB,2,y\r",
		"two files joined":   "sku,available,note\nA,1,x\nsku,available,note\rB,2,y\r",
		"an appended column": "sku\t note\r\tavailable\nA\tx\r\t1\nB\ty\r\t2\n",
	} {
		t.Run(name, func(t *testing.T) { expect(t, stock(file, importer.Options{}), `A "" 1`, `B "" 2`) })
	}
}

func TestASecondHeaderWithOtherColumnsStopsTheFile(t *testing.T) {
	const file = "order_id,sku,quantity,unit_price\n1,A,2,5\nOrder ID,SKU,Unit price,Quantity\n2,A,5,2\n"
	expect(t, bills(file, importer.Options{}), "stopped: line 3: this is a header with other columns than that of line 1...")
}
