package e2e

import (
	"fmt"
	"net/url"
	"testing"
	"time"

	"ordersaga/internal/api"
	"ordersaga/test/rig"
)

// stockroom is a shop in which Wes works in a browser, while Ada sends forms of her own.
type stockroom struct {
	*rig.Shop
	rig.Staff
	b *rig.Browser
}

// The cases share one browser, which is costly to start. Each has products of its own.
func TestTheConsolesStockFormsActOnlyOnWhatTheyShowed(t *testing.T) {
	s := alone(t)
	room := stockroom{Shop: s, Staff: s.Hire(), b: s.Browse()}
	s.Start()
	room.b.SignIn(room.Wes)
	room.aCountAllowsForWhatLeftWhileItsFormWasOpen()
	room.anEditKeepsAColleaguesChange()
	room.trackingStartsWithANewCount()
	room.twoDeliveriesBothCount()
	room.aBarcodeIsNotTakenForUnits()
	room.aCountKeepsItsPlaceAndItsNumbers()
	room.anInvisibleCharacterMakesNoTwin()
	room.aPhoneShowsWholeSKUsAndCounts()
}

func (r stockroom) sell(sku string, units int64) string {
	r.Helper()
	draft := rig.Basket("buyer of "+sku, sku)
	draft.Items[0].Quantity = units
	id := r.Ends(r.Buy(draft), "FULFILLED").OrderID
	r.Settled()
	return id
}

// fill sets a field without the Tab key, which is slow, and which other tests cover.
func (r stockroom) fill(selector, text string) {
	r.Helper()
	r.b.Value(fmt.Sprintf(`(e => (e.focus(), e.value = %q))(document.querySelector(%q))`, text, selector))
}

func (r stockroom) aCountAllowsForWhatLeftWhileItsFormWasOpen() {
	r.Stock("JUG", 12)
	r.b.Open("/console/stock/count?id=JUG")
	id := r.sell("JUG", 4)
	r.fill("[name=units]", "10")
	r.b.Submit()
	r.b.Shows("JUG: 6 on hand, which is your count of 10 plus the stock movements since")

	r.b.Open("/console/stock/count?id=JUG")
	r.fill("[name=units]", "10")
	r.b.Submit()
	r.b.Shows("This would add 4 units, and bookings in the 24 hours before the count took out 4")
	r.Equal("before the count is confirmed", r.Available("JUG"), "6")
	r.b.Press("The number is right")
	r.b.Shows("JUG: 10 on hand")

	r.b.Open("/console/stock/count?id=JUG")
	r.b.Press("I counted earlier")
	r.fill("[name=taken]", time.Now().Add(-48*time.Hour).Format("2006-01-02T15:04"))
	r.b.Submit()
	r.fill("[name=units]", "30")
	r.b.Submit()
	r.b.Shows("A later count has been saved")

	r.Post(r.Ada, "/console/orders/"+id+"/return", url.Values{"units": {"2"}}) // Without "restock", the units are written off.
	r.Settled()
	r.b.Open("/console/products/JUG")
	r.b.Shows("Write off of 2")
}

func (r stockroom) anEditKeepsAColleaguesChange() {
	r.CLI(0, "products", "set", "CARD", "--no-tracked", "--name=Card")
	r.b.Open("/console/products/CARD/edit")
	r.CLI(0, "products", "set", "CARD", "--tracked", "--on-hand=10", "--name=Gift card")
	r.fill("[name=name]", "Greeting card")
	r.b.Submit()
	r.b.Shows("Nothing was changed", "renamed the product to “Gift card”")
	r.b.Press("Save the details")
	card, err := r.Product(r.Context(), "CARD")
	r.Must(err)
	r.Equal("the product", []any{card.Name, card.Tracked, card.Available}, "[Greeting card true 10]")
}

func (r stockroom) trackingStartsWithANewCount() {
	r.CLI(0, "products", "set", "PDF", "--no-tracked", "--on-hand=77")
	r.sell("PDF", 25)
	r.b.Open("/console/products/PDF/edit")
	r.b.Tick("untracked")
	r.b.Submit()
	r.b.Shows("Count it to start tracking")
	r.Equal("the stale count is offered", r.b.Value(`/77/.test(document.querySelector(".counts").innerText)`), "false")
	r.fill("[name=units]", "3")
	r.b.Submit()
	pdf, err := r.Product(r.Context(), "PDF")
	r.Must(err)
	r.Equal("the product", []any{pdf.Tracked, pdf.Available}, "[true 3]")
}

func (r stockroom) twoDeliveriesBothCount() {
	r.Stock("TEA", 0)
	r.b.Open("/console/products/TEA/adjust")
	adas := url.Values{"seen": {"1"}, "delta": {"24"}, "reason": {"note 4711"}}
	r.Post(r.Ada, "/console/products/TEA/adjust", adas)
	r.fill("[name=delta]", "24")
	r.fill("[name=reason]", "note 4712")
	r.b.Submit()
	r.b.Shows("which made 48 on hand", "ada added 24 units to TEA (note 4711)")
	r.Equal("a repeat of the earlier delivery", r.Post(r.Ada, "/console/products/TEA/adjust", adas),
		"You added 24 units to TEA (note 4711). It was not done a second time.")
}

func (r stockroom) aBarcodeIsNotTakenForUnits() {
	r.Stock("NAIL", 0)
	r.b.Open("/console/products/NAIL/adjust")
	for range 2 { // A scanner ends each scan with Enter.
		r.fill("[name=delta]", "401234567890")
		r.b.Submit()
		r.b.Shows("may be a barcode")
	}
	r.fill("[name=delta]", "250000")
	r.b.Press("The number is right") // That confirms only the number which the page had shown.
	r.Equal("before the number is confirmed", r.Available("NAIL"), "0")
	r.b.Press("The number is right")
	r.Equal("afterwards", r.Available("NAIL"), "250000")
}

func (r stockroom) aCountKeepsItsPlaceAndItsNumbers() {
	file := "sku,name,on_hand\n"
	for n := range 52 {
		file += fmt.Sprintf("J%02d,Crème jar,5\n", n)
	}
	says(r.T, rig.Run(r.Shop, file, "import", "products", "-", "--url="+r.Main.URL, "--token="+r.Wes), 0, "52 accepted")
	r.b.Open("/console/stock?q=jar+creme")
	r.b.Open(r.b.Value(`document.getElementById("next").getAttribute("href")`))
	r.b.Tick("Select all")
	r.b.Press("Count")
	_, err := r.Adjust(r.Context(), "J51", "delivery", api.Adjustment{Delta: 2})
	r.Must(err)
	r.fill(`[aria-label="Count of J50"]`, "6")
	r.fill(`[aria-label="Count of J51"]`, "7")
	r.b.Submit()
	r.b.Shows("You counted 1 product", "added 2 units to J51")
	r.Equal("the rows that came back", r.b.Value(`[...document.querySelectorAll("[name=units]")].map(e => e.value)`), "7")
	r.b.Press("Save the counts")
	r.b.Shows("J51: 9 on hand", "Page 2")
	r.Equal("the search", r.b.Value(`document.querySelector("#filter [name=q]").value`), "jar creme")
}

func (r stockroom) anInvisibleCharacterMakesNoTwin() {
	r.b.Open("/console/stock/add")
	r.fill("[name=sku]", "JU\u200bG")
	r.b.Submit()
	r.b.Shows("There is a product with this SKU already")
}

func (r stockroom) aPhoneShowsWholeSKUsAndCounts() {
	const sku, isCut = "SHIRT-ORGANIC-COTTON-LONG-SLEEVE-NAVY-BLUE-XL", `(e => e.scrollWidth > e.clientWidth)(document.querySelector(%q))`
	r.Stock(sku, 1_234_567)
	r.b.Resize(rig.Phone).Open("/console/stock?q=shirt")
	r.Equal("the SKU is cut off", r.b.Value(fmt.Sprintf(isCut, ".lead")), "false")
	r.b.Fits("long-sku")
	r.b.Open("/console/stock/count?id=" + sku)
	r.fill("[name=units]", "7654321")
	r.Equal("the count is cut off", r.b.Value(fmt.Sprintf(isCut, "[name=units]")), "false")
	r.b.Fits("long-count")
}
