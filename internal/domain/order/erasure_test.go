package order_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
)

func TestOnlyAFinishedOrderWithoutAFlagIsErasedAndNoRepeatedFactBringsTheCustomerBack(t *testing.T) {
	for _, h := range histories {
		bought := purchase.Purchase{Draft: purchase.Draft{CustomerID: "Bob"}}
		o, _ := order.Place("o", bought, message.Choreography, saga.ReserveFirst(), now)
		if h.cancelled {
			o.Cancel(message.Requested, "Bob has moved", now)
		}
		facts := h.messages()
		for i := range facts {
			facts[i].Time, facts[i].Detail, facts[i].Data = now, "about Bob", `{"name":"Bob"}`
			o.Receive(&facts[i], now)
		}
		erasable := h.status.Final() && !h.flagged
		effect, err := o.Erase(now.Add(-time.Minute)) // This instance's clock is behind.
		if refused := errors.Is(err, order.ErrStillNeeded); refused == erasable {
			t.Errorf("%s: the order is %s, and the erasure gave %v", h.name, o.Status, err)
		}
		for i := range facts {
			o.Receive(&facts[i], now)
		}
		status, flagged := o.Status, o.Attention != ""
		kept, _ := json.Marshal([]any{o, effect, o.Retry("", now)})
		if strings.Contains(string(kept), "Bob") == erasable || status != h.status || flagged != h.flagged {
			t.Errorf("%s: after the erasure there is %s", h.name, kept)
		}
	}
}

func TestAnErasureKeepsWhatAnOperatorResolvedAndWhatIsWrittenLater(t *testing.T) {
	for detail, want := range map[string]string{"resolved as refunded: to Bob": "resolved as refunded", "Bob: no": ""} {
		if got := message.ErasedDetail(detail, now, now); got != want {
			t.Errorf("%q became %q, not %q", detail, got, want)
		}
		if got := message.ErasedDetail(detail, now.Add(time.Microsecond), now); got != detail {
			t.Errorf("%q was written after the erasure, and became %q", detail, got)
		}
	}
}
