package wire_test

import (
	"strings"
	"testing"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/wire"
)

func TestOnlyAMessageWithADiscountForShippingWaitsForANewerRelease(t *testing.T) {
	for discount, marked := range map[string]bool{`"amount":1.00}`: false, `"amount":1.00,"for":"shipping"}`: true} {
		charges := `"charges":[{"kind":"shipping","amount":2.00},{"kind":"discount",` + discount + `]`
		bought, err := wire.ParsePurchase([]byte(`{"customerId":"bob","items":[`+item+`],`+charges+`}`), currencies)
		if err != nil {
			t.Fatal(err)
		}
		line, err := wire.AppendMessage(nil, &message.Message{Purchase: &bought})
		if err != nil || !strings.Contains(string(line), charges) || strings.Contains(string(line), `"format":2`) != marked {
			t.Errorf("%s was written as %s: %v", charges, line, err)
		}
	}
}
