package httpprovider_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"ordersaga/internal/domain/call"
)

func TestTheCallsOfAHoldGoOnlyToAProviderThatDeclaresCapture(t *testing.T) {
	for _, operation := range []call.Operation{call.Authorize, call.Capture, call.Release} {
		for _, c := range []struct {
			capabilities string
			repeat       bool
			restored     bool
			want         call.Status
		}{
			{`200 {"supports":["capture"]}`, false, false, call.Done}, {`200 {"supports":["partial-refund"]}`, false, false, call.Refused},
			{"404 ", true, false, call.Unknown}, {"404 ", false, true, call.Unknown}, {"500 ", false, false, call.Unknown},
		} {
			provider, sent := declaring(t, c.capabilities)
			request := refund(t)
			request.Operation, request.Amount, request.Repeat, request.Restored = operation, "1.250", c.repeat, c.restored
			outcome, all := provider.Call(t.Context(), request), strings.Join(*sent, "")
			asked := strings.HasPrefix(all, "/"+string(operation)+" ") && strings.Contains(all, `"amount":1.250`)
			withheld := all == "" && strings.Contains(outcome.Detail, "capture")
			if outcome.Status != c.want || asked != (c.want == call.Done) || asked == withheld {
				t.Errorf("%s, %+v: sent %q, and got %+v", operation, c, all, outcome)
			}
		}
	}
}

func TestAHoldStandsWhateverItsExpiryLooksLike(t *testing.T) {
	for expiry, want := range map[string]time.Time{
		`"2030-01-02T04:00:00+01:00"`: time.Date(2030, 1, 2, 3, 0, 0, 0, time.UTC), `null`: {}, `1893553200`: {}, `"soon"`: {},
		`"9999-12-31T23:59:59-05:00"`: {},
	} {
		provider := serving(t, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"supports":["capture","void"],"status":"ok","reference":"r","expiresAt":%s}`, expiry)
		})
		request := refund(t)
		if outcome := provider.Call(t.Context(), request); outcome != (call.Outcome{Status: call.Done, Reference: "r"}) {
			t.Errorf("a refund with %s: %+v", expiry, outcome)
		}
		for _, intent := range []call.Intent{call.Perform, call.Void} {
			request.Operation, request.Intent = call.Authorize, intent
			if outcome := provider.Call(t.Context(), request); outcome.Status != call.Done || !outcome.ExpiresAt.Equal(want) {
				t.Errorf("%s, %q: %+v", expiry, intent, outcome)
			}
		}
	}
}
