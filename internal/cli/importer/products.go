package importer

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/inventory"
)

// Product is one product of a file, checked.
type Product struct {
	Line int    `json:"-"`
	SKU  string `json:"sku"`
	Name string `json:"name,omitempty"`
	// One of these is set, unless Tracked is false.
	Available *int64 `json:"available,omitempty"`
	OnHand    *int64 `json:"onHand,omitempty"`
	// Tracked is set only if the file says whether it counts the product.
	Tracked        *bool      `json:"tracked,omitempty"`
	CountedAt      *time.Time `json:"countedAt,omitempty"`
	ExcludesBooked bool       `json:"excludesBooked,omitempty"`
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
	b := &productBuilder{groups: &groups{csvFile: f}, options: options, numbers: numbers, count: availableField, titles: map[string]string{}}
	if f.header.has(onHandField) {
		b.count = onHandField
	}
	b.survey()
	b.groups = f.groupBy(b.sku) // A SKU may be a name, for which the survey has found the titles.
	return &File[Product]{Warnings: b.warnings, groups: b.groups, build: b.build}, nil
}

// productBuilder makes each product of the rows that have its SKU.
type productBuilder struct {
	*groups
	options Options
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
		case handle != "" && handle == titled.get(handleField) && isProduct(r) && b.titles[handle] == "":
			b.titles[strings.Clone(handle)] = strings.Clone(titled.get(nameField))
		}
		if b.warnings == nil && r.get(newCountField) != "" && !slices.Equal(b.header.matches[newCountField], b.header.matches[b.count]) {
			const cause = `the column "On hand (new)" is not read without --column on_hand="On hand (new)"`
			b.warnings = []Notice{{Kind: Warning, Line: b.line(r.start), Cause: cause}}
		}
	}
}

// isProduct is false for a row that only continues the product above it, with another image or category.
func isProduct(r row) bool {
	return cmp.Or(r.get(skuField), r.get(nameField), r.get(optionFields[0])) != ""
}

func (b *productBuilder) sku(r row) string {
	if r.get(skuField) == "" && b.options.NameForMissingSKU && isProduct(r) {
		return b.name(r)
	}
	return r.get(skuField)
}

func isTotalLabel(cell string) bool {
	return slices.Contains([]string{"total", "grandtotal", "sum"}, normalize(cell))
}

// build adds up a SKU's locations. It refuses a SKU whose rows for one location disagree.
func (b *productBuilder) build(first int32) (*Product, *Notice) {
	type count struct {
		row
		units int64
	}
	var product Product
	var sum int64
	var skipped, uncounted *Notice
	var firstRow row
	locations := map[string]count{}
	for r := range b.members(first) {
		name, location := b.name(r), r.get(locationField)
		units, notice := b.units(r)
		earlier, repeated := locations[location]
		switch {
		case notice != nil && notice.Kind == Refused:
			return nil, notice
		case notice != nil && !isProduct(r):
			return nil, nil
		case notice != nil && notice.Cause == notCounted:
			uncounted = cmp.Or(uncounted, notice)
		case notice != nil:
			skipped = cmp.Or(skipped, notice)
		case !repeated:
			if len(locations) == 0 {
				firstRow, product = r, Product{Line: b.line(r.start), SKU: b.sku(r), Name: name}
			}
			locations[location], sum = count{r, units}, sum+units
		case earlier.units != units || product.Name != name || alwaysInStock(r) != alwaysInStock(firstRow):
			return nil, b.notice(Refused, r, fmt.Sprintf("line %d has the same SKU with other values", b.line(earlier.start)))
		case !b.header.exported && !slices.Equal(b.allCells(r), b.allCells(earlier.row)):
			return nil, b.notice(Refused, r, fmt.Sprintf("line %d has the same SKU and count, but differs in another column; "+
				"to add up the counts of several places, give --column location=HEADER, or else remove one row", b.line(earlier.start)))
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
	return b.finish(product, firstRow, sum)
}

// alwaysInStock reports a product that WooCommerce sells without counting it.
func alwaysInStock(r row) bool { return r.get(availableField) == "" && r.get(inStockField) == "1" }

// takesBackorders reports a product that the shop goes on selling when it has none.
func takesBackorders(r row) bool {
	allowed := []string{"1", "yes", "true", "notify", "continue"}
	return r.get(inStockField) == "backorder" || slices.Contains(allowed, normalize(r.get(backordersField)))
}

// finish gives a product its units. One that is oversold gets 0, since refusing it would leave it on sale at its old count.
func (b *productBuilder) finish(p Product, r row, units int64) (*Product, *Notice) {
	if b.header.has(inStockField) {
		// Tracking follows the file both ways, or a product that had once been in stock without a count would never sell out.
		p.Tracked = new(!alwaysInStock(r))
	}
	switch {
	case alwaysInStock(r):
	case b.count == onHandField:
		p.OnHand, p.CountedAt, p.ExcludesBooked = new(max(units, 0)), b.options.CountedAt, b.options.ExcludesBooked
	default:
		p.Available, p.CountedAt = new(max(units, 0)), b.options.CountedAt
	}
	if p.SKU == "" && p.Name != "" {
		return nil, new(p.refusal(skuOrName))
	}
	setting := inventory.Setting{SKU: p.SKU, Name: p.Name, Available: p.Available, OnHand: p.OnHand, Tracked: p.Tracked}
	if faults := setting.Check(); len(faults) > 0 {
		return nil, new(p.refusal(faults.Error()))
	}
	var warnings []string
	if units < 0 {
		warnings = append(warnings, fmt.Sprintf("is oversold: %s is %d, and is set to 0", b.count, units))
	}
	if takesBackorders(r) && !alwaysInStock(r) {
		warnings = append(warnings, "allows back-orders, which are not supported: an order for more than is available is cancelled")
	}
	if warnings == nil {
		return &p, nil
	}
	return &p, &Notice{Kind: Warning, Line: p.Line, Cause: productSubject(p.SKU) + " " + strings.Join(warnings, "; it also ")}
}

const notCounted = "the file does not track this product's stock"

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
	case cell == "" && b.sku(r) == "":
		return 0, b.notice(Skipped, r, notCounted)
	case !b.header.exported:
	case equalNormalized(cell, "not stocked"):
		return 0, b.notice(Skipped, r, "it is not stocked")
	case equalNormalized(cell, "parent"):
		return 0, b.notice(Skipped, r, "it shares its parent's stock")
	case cell == "" && slices.Contains([]string{"0", "1", "backorder"}, r.get(inStockField)):
		return 0, nil // WooCommerce says whether a product is in stock even if it does not count it.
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
	return &Notice{Kind: kind, Line: b.line(r.start), Subject: productSubject(b.sku(r)), Cause: cause}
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
