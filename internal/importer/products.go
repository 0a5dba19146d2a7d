package importer

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"ordersaga/internal/domain/inventory"
)

// Product is one product of a file, checked.
type Product struct {
	Line int    `json:"-"`
	SKU  string `json:"sku"`
	Name string `json:"name,omitempty"`
	// One of these is set.
	Available *int64 `json:"available,omitempty"`
	OnHand    *int64 `json:"onHand,omitempty"`
	// Repeats counts the later rows with the same SKU and values.
	Repeats int `json:"-"`
}

func productSubject(sku string) string { return fmt.Sprintf("product %.300q", sku) }

// ReadProducts returns all the good products and the notices, each in the order of their first rows.
func ReadProducts(file io.Reader, options Options) ([]Product, []Notice, error) {
	return collect(OpenProducts(file, options))
}

// OpenProducts reads a file of products, and returns an error if anything in it is ambiguous.
func OpenProducts(file io.Reader, options Options) (*File[Product], error) {
	f, err := readCSV(file, options, productLayouts)
	if err != nil {
		return nil, err
	}
	numbers, err := f.detectNumberFormat(options.Decimal)
	if err != nil {
		return nil, err
	}
	b := &productBuilder{groups: f.groupBy(skuField), numbers: numbers, count: availableField, titles: map[string]string{}}
	if f.header.has(onHandField) {
		b.count = onHandField
	}
	b.survey()
	return &File[Product]{Warnings: b.warnings, groups: b.groups, build: b.build}, nil
}

// productBuilder makes each product of the rows that have its SKU.
type productBuilder struct {
	*groups
	numbers numberFormat
	// count is the field that holds the units.
	count field
	// totals has the starts of the rows that look like a spreadsheet's sum of the rows above them.
	totals []int32
	// titles has the title of each handle with several variants, since Shopify writes it only on the first.
	titles   map[string]string
	warnings []Notice
}

// survey finds what a row's meaning takes from the rows above it.
func (b *productBuilder) survey() {
	var sum int64
	var titled row
	for r := range b.rows() {
		units, _ := b.numbers.parseInteger(r.get(b.count)) // A row whose number is bad adds nothing.
		if units == sum && r.get(nameField) == "" && isTotalLabel(r.get(skuField)) {
			b.totals = append(b.totals, int32(r.start))
		}
		sum += units
		switch handle := r.get(handleField); {
		case r.get(nameField) != "":
			titled = r
		case handle != "" && handle == titled.get(handleField) && r.get(skuField) != "" && b.titles[handle] == "":
			b.titles[strings.Clone(handle)] = strings.Clone(titled.get(nameField))
		}
		if b.warnings == nil && r.get(newCountField) != "" && !slices.Equal(b.header.matches[newCountField], b.header.matches[b.count]) {
			const cause = `the column "On hand (new)" is not read without --column on_hand="On hand (new)"`
			b.warnings = []Notice{{Kind: Warning, Line: b.line(r.start), Cause: cause}}
		}
	}
}

func isTotalLabel(cell string) bool {
	return slices.Contains([]string{"total", "grandtotal", "sum"}, normalize(cell))
}

// build adds up a SKU's locations. It refuses a SKU whose rows for one location disagree.
func (b *productBuilder) build(first int32) (*Product, *Notice) {
	type count struct {
		line  int
		units int64
	}
	var product Product
	var sum int64
	var skipped, uncounted *Notice
	locations := map[string]count{}
	for r := range b.members(first) {
		line, name, location := b.line(r.start), b.name(r), r.get(locationField)
		units, notice := b.units(r)
		earlier, repeated := locations[location]
		switch {
		case notice != nil && notice.Kind == Refused:
			return nil, notice
		case notice != nil && cmp.Or(r.get(skuField), r.get(nameField), r.get(optionFields[0])) == "":
			return nil, nil // The row only adds an image.
		case notice != nil && notice.Cause == notCounted:
			uncounted = cmp.Or(uncounted, notice)
		case notice != nil:
			skipped = cmp.Or(skipped, notice)
		case !repeated:
			locations[strings.Clone(location)], sum = count{line, units}, sum+units
			product = cmp.Or(product, Product{Line: line, SKU: r.get(skuField), Name: name})
		case earlier.units != units || product.Name != name:
			return nil, b.notice(Refused, r, fmt.Sprintf("line %d has the same SKU with other values", earlier.line))
		default:
			product.Repeats++
		}
	}
	switch {
	case product.Line == 0:
		return nil, cmp.Or(uncounted, skipped)
	case uncounted != nil:
		uncounted.Kind, uncounted.Cause = Refused, fmt.Sprintf("this row has no count, but line %d has one", product.Line)
		return nil, uncounted
	}
	return b.finish(product, sum)
}

// finish gives a product its units. One that is oversold gets 0, since refusing it would leave it on sale at its old count.
func (b *productBuilder) finish(p Product, units int64) (*Product, *Notice) {
	if b.count == onHandField {
		p.OnHand = new(max(units, 0))
	} else {
		p.Available = new(max(units, 0))
	}
	setting := inventory.Setting{SKU: p.SKU, Name: p.Name, Available: p.Available, OnHand: p.OnHand}
	if faults := setting.Check(); len(faults) > 0 {
		return nil, new(p.refusal(faults.Error()))
	}
	if units < 0 {
		cause := fmt.Sprintf("%s is oversold: %s is %d, and is set to 0", productSubject(p.SKU), b.count, units)
		return &p, &Notice{Kind: Warning, Line: p.Line, Cause: cause}
	}
	return &p, nil
}

const notCounted = "the file does not count its stock"

// units reads a row's count, or says why it has none.
func (b *productBuilder) units(r row) (int64, *Notice) {
	if cause := b.damage(r); cause != "" {
		return 0, b.notice(Refused, r, cause)
	}
	if _, isTotal := slices.BinarySearch(b.totals, int32(r.start)); isTotal {
		return 0, b.notice(Refused, r, "it looks like the sum of the rows above; remove it, or give it a name")
	}
	cell := r.get(b.count)
	switch {
	case !b.header.exported:
	case equalNormalized(cell, "not stocked"):
		return 0, b.notice(Skipped, r, "it is not stocked")
	case equalNormalized(cell, "parent"):
		return 0, b.notice(Skipped, r, "it shares its parent's stock")
	case cell == "" && r.get(inStockField) == "0" && r.get(skuField) != "":
		return 0, nil // WooCommerce marks a product as sold out without counting it.
	case cell == "", b.header.has(trackerField) && r.get(trackerField) == "":
		return 0, b.notice(Skipped, r, notCounted)
	}
	units, err := b.numbers.parseInteger(cell)
	if err != nil {
		return 0, b.notice(Refused, r, fmt.Sprint(b.count, " ", err))
	}
	if units < -inventory.MaxUnits || units > inventory.MaxUnits {
		return 0, b.notice(Refused, r, fmt.Sprintf("%s must be from 0 to %d, not %d", b.count, inventory.MaxUnits, units))
	}
	return units, nil
}

func (b *productBuilder) notice(kind Kind, r row, cause string) *Notice {
	return &Notice{Kind: kind, Line: b.line(r.start), Subject: productSubject(r.get(skuField)), Cause: cause}
}

// name joins a variant's title and options, as in "Shirt - Blue / M".
func (b *productBuilder) name(r row) string {
	title := cmp.Or(r.get(nameField), b.titles[r.get(handleField)])
	var options []string
	for _, f := range optionFields {
		if option := r.get(f); option != "" && !strings.EqualFold(option, "Default Title") {
			options = append(options, option)
		}
	}
	if title == "" || options == nil {
		return title
	}
	return title + " - " + strings.Join(options, " / ")
}
