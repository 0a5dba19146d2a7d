package e2e

import (
	"slices"
	"testing"

	"ordersaga/test/rig"
)

func importText(s *rig.Shop, file string, args ...string) rig.Output {
	return rig.Run(s, file, slices.Concat([]string{"import"}, args, []string{"-", "--url=" + s.Main.URL})...)
}

const shopifyExport = "Name,Email,Financial Status,Shipping,Taxes,Total,Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku," +
	"Shipping City,Id\n" +
	"#1,eve@example.org,pending,3.00,1.00,14.00,1,Pen,4.00,PEN,Leeds,901\n" +
	"#1,eve@example.org,,,,,3,Ink,2.00,INK,,\n" +
	"#2,,voided,0.00,0.00,4.00,1,Pen,4.00,PEN,,902\n" +
	"#3,,pending,1.00,0.00,5.00,1,Pen,4.00,PEN,,903\n"

func TestAShopifyExportIsChargedInFullAndOnceForEachSource(t *testing.T) {
	s := alone(t)
	s.Start()
	const inventory = "Handle,Title,SKU,Location,Available\n" +
		"pen,Pen,PEN,Shop,9\nink,Ink,INK,Shop,9\nnib,Nib,NIB,Shop,-1\nbag,Bag,BAG,Shop,not stocked\n"
	says(t, importText(s, inventory, "products"), 0, "3 accepted, 0 duplicate, 0 refused, 1 skipped", `"NIB" is oversold`)
	says(t, importText(s, shopifyExport, "orders"), 0, "2 accepted, 0 duplicate, 0 refused, 1 skipped")
	says(t, importText(s, shopifyExport, "orders", "--json"), 0, `"duplicate": 2`, `"skipped": 1`)
	s.Equal("net", s.Settled().Net, "map[USD:19.00]")
	says(t, importText(s, shopifyExport, "orders", "--source=outlet"), 0, "2 accepted")
	says(t, importText(s, shopifyExport, "orders", "--source=outlet"), 0, "0 accepted, 2 duplicate")
	s.Equal("net with a second shop", s.Settled().Net, "map[USD:38.00]")
}

// The first release sent only an export's bare lines, under the id that --column chose. By Id, it lost all lines but the first.
func TestAnExportThatTheFirstReleaseImportedPlacesNothingAgain(t *testing.T) {
	const header = "order_id,sku,quantity,unit_price\n"
	for _, c := range []struct {
		id, sent string
		code     int
		again    string
	}{
		{"Name", "#1,PEN,1,4\n#1,INK,3,2\n#3,PEN,1,4\n", 1, "0 accepted, 0 duplicate, 2 refused"},
		{"Id", "901,PEN,1,4\n903,PEN,1,4\n", 1, "0 accepted, 0 duplicate, 2 refused"},
	} {
		t.Run("by "+c.id, func(t *testing.T) {
			s := alone(t)
			s.Start()
			s.Stock("PEN", 9)
			s.Stock("INK", 9)
			says(t, importText(s, header+c.sent, "orders"), 0, "2 accepted")
			says(t, importText(s, shopifyExport, "orders"), c.code, c.again)
			s.Equal("orders", s.Settled().Orders, "map[CANCELLED:0 FULFILLED:2]")
		})
	}
}

func TestTheAPITokenImportsAnExportOnlyOnceItsIDColumnIsNamed(t *testing.T) {
	s := alone(t).With("--admin-token="+rig.AdminToken, "--api-token=shop-token")
	s.Start()
	args := []string{"orders", "--currency=USD", "--token=shop-token"}
	says(t, importText(s, shopifyExport, args...), 2, "stopped after 0 were accepted", "--column order_id=Name")
	says(t, importText(s, shopifyExport, append(args, "--column=order_id=Name")...), 0, "2 accepted")
}

func TestASKUThatLooksLikeAPathIsImported(t *testing.T) {
	s := alone(t)
	s.Start()
	says(t, importText(s, "sku,available\n/,1\n.,2\n..,3\nA,4\n", "products"), 0, "4 accepted")
	s.Equal("available", []int64{s.Available("/"), s.Available("."), s.Available(".."), s.Available("A")}, "[1 2 3 4]")
}
