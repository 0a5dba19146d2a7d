package importer_test

import (
	"testing"

	"ordersaga/internal/cli/importer"
)

const shopifyWithRates = "Name,Subtotal,Shipping,Taxes,Total,Discount Amount,Tax 1 Name,Tax 2 Name," +
	"Lineitem quantity,Lineitem price,Lineitem sku,Lineitem discount,Lineitem taxable\n"

func TestTheSubtotalShowsWhatADiscountWasFor(t *testing.T) {
	for name, c := range map[string]struct{ rows, want string }{
		"shipping":             {"#1,54,7,0,54,7,,,3,18,A,0,true", "54.00, A 3x18.00, shipping 7.00, shipping discount 7.00"},
		"the goods":            {"#1,47,7,0,54,7,,,3,18,A,0,true", "54.00, A 3x18.00, shipping 7.00, discount 7.00"},
		"both":                 {"#1,49,7,0,52,9,,,3,18,A,0,true", "52.00, A 3x18.00, shipping 7.00, discount 5.00, shipping discount 4.00"},
		"a line and shipping":  {"#1,50,7,0,50,11,,,3,18,A,4,true", "50.00, A 3x18.00 off 4.00, shipping 7.00, shipping discount 7.00"},
		"all of the goods":     {"#1,0,7,0,4,57,,,3,18,A,0,true", "4.00, A 3x18.00, shipping 7.00, discount 54.00, shipping discount 3.00"},
		"more than shipping":   {"#1,54,7,0,53,8,,,3,18,A,0,true", "53.00, A 3x18.00, shipping 7.00, discount 8.00"},
		"there is no subtotal": {"#1,,7,0,54,7,,,3,18,A,0,true", "54.00, A 3x18.00, shipping 7.00, discount 7.00"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, bills(shopifyWithRates+c.rows, importer.Options{}), "import:#1 "+c.want) })
	}
}

func TestTheTaxRateShowsWhatShippingWasTaxed(t *testing.T) {
	for name, c := range map[string]struct{ rows, want string }{
		"tax added":        {"#1,40,8,4.80,52.80,0,GST 10%,,1,40,A,0,true", "52.80, A 1x40.00 tax 4.00, shipping 8.00 tax 0.80"},
		"tax included":     {"#1,44,11,5,55,0,GST 10%,,1,44,A,0,true", "55.00, A 1x44.00 tax 4.00, shipping 11.00 tax 1.00, tax included"},
		"untaxed shipping": {"#1,40,8,4,52,0,GST 10%,,1,40,A,0,true", "52.00, A 1x40.00 tax 4.00, shipping 8.00"},
		"a decimal comma":  {"#1,40,8,2.64,50.64,0,\"TVA 5,5 %\",,1,40,A,0,true", "50.64, A 1x40.00 tax 2.20, shipping 8.00 tax 0.44"},
		"two taxes":        {"#1,40,8,5.76,53.76,0,GST 5%,PST 7%,1,40,A,0,true", "53.76, A 1x40.00 tax 4.80, shipping 8.00 tax 0.96"},
		"one of two taxes": {"#1,40,8,5.20,53.20,0,GST 5%,PST 7%,1,40,A,0,true", "53.20, A 1x40.00 tax 4.80, shipping 8.00 tax 0.40"},
		"a tax of no rate": {"#1,40,8,4.80,52.80,0,GST 5%,Levy,1,40,A,0,true", "52.80, A 1x40.00 tax 4.80, shipping 8.00"},
		"a line without tax": {
			"#1,70,8,4.80,82.80,0,GST 10%,,1,40,A,0,true\n#1,,,,,,,,1,30,B,0,false",
			"82.80, A 1x40.00 tax 4.00, B 1x30.00, shipping 8.00 tax 0.80",
		},
		"tax rounded for each line": {
			"#1,2.10,8,0.22,10.32,0,GST 10%,,1,1.05,A,0,true\n#1,,,,,,,,1,1.05,B,0,true",
			"10.32, A 1x1.05 tax 0.11, B 1x1.05 tax 0.11, shipping 8.00",
		},
		"discounts on both": {
			"#1,30,8,3.50,38.50,13,GST 10%,,1,40,A,0,true",
			"38.50, A 1x40.00 tax 3.00, shipping 8.00 tax 0.50, discount 10.00, shipping discount 3.00",
		},
		"free shipping": {"#1,40,8,4,44,8,GST 10%,,1,40,A,0,true", "44.00, A 1x40.00 tax 4.00, shipping 8.00, shipping discount 8.00"},
		"free goods and no rate": {
			"#1,0,11,1,11,44,,,1,44,A,0,true", "11.00, A 1x44.00, shipping 11.00 tax 1.00, discount 44.00, tax included",
		},
	} {
		t.Run(name, func(t *testing.T) { expect(t, bills(shopifyWithRates+c.rows, importer.Options{}), "import:#1 "+c.want) })
	}
}

func TestAnyFileCanNameItsSubtotalAndItsTaxRate(t *testing.T) {
	const file = "order_id,sku,quantity,unit_price,Post,Off,Goods,VAT,Rate\n1,A,1,40,8,3,40,4.50,10%\n2,A,1,40,8,0,40,4.80,0.1\n"
	options := columns("shipping", "Post", "discount", "Off", "discounted_subtotal", "Goods", "tax", "VAT", "tax_rate", "Rate")
	expect(t, bills(file, options), "import:1 49.50, A 1x40.00 tax 4.00, shipping 8.00 tax 0.50, shipping discount 3.00",
		`line 3: order "2" refused: tax_rate "0.1" must be a percentage with its sign, such as 20%`)
}

func TestAnOrderWhoseDiscountLeavesLessThanItsTaxIsRefusedBeforeItIsSent(t *testing.T) {
	expect(t, bills(shopifyWithRates+"#1,3,0,4,3,41,,,1,44,A,0,true", importer.Options{}),
		`line 2: order "#1" refused: the discount leaves a line or shipping costing less than its tax...`)
}

func TestAnOrdersTaxIsDividedByItsLinesRates(t *testing.T) {
	const header = "order_id,sku,quantity,unit_price,VAT rate,Post,Post rate,Off,VAT,Sum\n"
	options := importer.Options{Columns: map[string]string{
		"line_tax_rate": "VAT rate", "shipping": "Post", "shipping_tax_rate": "Post rate", "discount": "Off", "tax": "VAT", "total": "Sum",
	}}
	for name, c := range map[string]struct{ rows, want string }{
		"two rates":                         {"1,A,1,100,20%,,,,20,220\n1,B,1,100,0,,,,,", "220.00, A 1x100.00 tax 20.00, B 1x100.00"},
		"tax included":                      {"1,A,1,120,20,,,,25,225\n1,B,1,105,5 %,,,,,", "225.00, A 1x120.00 tax 20.00, B 1x105.00 tax 5.00, tax included"},
		"rated shipping":                    {"1,A,1,100,20,10,20,,22,132", "132.00, A 1x100.00 tax 20.00, shipping 10.00 tax 2.00"},
		"unrated shipping":                  {"1,A,1,100,20,10,,,22,132", "132.00, A 1x100.00 tax 20.00, shipping 10.00 tax 2.00"},
		"tax rounded for each unit":         {"1,A,1000,0.04,20,,,,30,170\n1,B,1,100,20,,,,,", "170.00, A 1000x0.04 tax 10.00, B 1x100.00 tax 20.00"},
		"tax rounded for the order":         {"1,A,1,1.02,20,,,,0.41,2.45\n1,B,1,1.02,20,,,,,", "2.45, A 1x1.02 tax 0.20, B 1x1.02 tax 0.21"},
		"a bulk line with unrated shipping": {"1,A,1000,0.04,20,5,,,9,54", "54.00, A 1000x0.04 tax 8.00, shipping 5.00 tax 1.00"},
		"a discount":                        {"1,A,1,100,20,,,20,22.50,202.50\n1,B,1,100,5,,,,,", "202.50, A 1x100.00 tax 18.00, B 1x100.00 tax 4.50, discount 20.00"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, bills(header+c.rows, options), "import:1 "+c.want) })
	}
}

func TestRatesDivideTheTaxAfterTheDiscountHasBeenPutOnShipping(t *testing.T) {
	const file = "order_id,sku,quantity,unit_price,Rate,Post,Post rate,Off,Goods,VAT\n1,A,1,100,20,10,20,10,100,20\n"
	options := columns("line_tax_rate", "Rate", "shipping", "Post", "shipping_tax_rate", "Post rate", "discount", "Off", "discounted_subtotal", "Goods", "tax", "VAT")
	expect(t, bills(file, options), "import:1 120.00, A 1x100.00 tax 20.00, shipping 10.00, shipping discount 10.00")
}

func TestAnOrderWhoseRatedTaxIgnoresItsDiscountIsRefusedBeforeItIsSent(t *testing.T) {
	const file = "order_id,sku,quantity,unit_price,line_tax,line_tax_rate,discount\n1,A,1,100,20,20,50\n"
	expect(t, bills(file, columns("line_tax", "line_tax", "line_tax_rate", "line_tax_rate", "discount", "discount")),
		`line 2: order "1" refused: the discount leaves a line or shipping costing less than its tax, or with a tax that does not fit its rate...`)
}
