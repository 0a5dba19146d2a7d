package upgrade

import (
	"fmt"
	"testing"
	"time"

	"ordersaga/internal/domain/fraud"
)

func TestARuleIsInheritedOnlyIfItWouldHaveMadeTheSameSpans(t *testing.T) {
	old, now := fraud.Rule{MaxOrders: 4, Window: 10 * time.Second}, time.Unix(5000, 0)
	span := &fraud.Span{Start: old.Spans(time.Unix(1020, 0))[0]}
	for n := range 3 {
		old.Add([]*fraud.Span{span}, fraud.Sighting{OrderID: fmt.Sprint(n), AtMicros: time.Unix(1020+int64(n), 0).UnixMicro()})
	}
	for rule, inherited := range map[fraud.Rule]bool{
		old: true, {MaxOrders: 3, Window: old.Window}: false,
		{MaxOrders: 4, Window: time.Hour}: false, {MaxOrders: 4, Window: time.Second}: false, {}: false,
	} {
		if history := inherit(rule, []fraud.Span{*span}, now); (history != nil) != inherited {
			t.Errorf("%+v has the history %+v", rule, history)
		}
	}
}
