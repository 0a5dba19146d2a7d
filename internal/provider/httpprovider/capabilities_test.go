package httpprovider_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/provider/httpprovider"
)

// declaring answers GET /capabilities with a status and a body, as in "200 {}", and every call with ok.
func declaring(t *testing.T, capabilities string) (_ *httpprovider.Provider, sent *[]string) {
	sent = new([]string)
	return serving(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			status, _ := strconv.Atoi(capabilities[:3])
			w.WriteHeader(status)
			fmt.Fprint(w, capabilities[4:])
			return
		}
		body, _ := io.ReadAll(r.Body)
		*sent = append(*sent, r.URL.Path+" "+string(body))
		fmt.Fprint(w, `{"status":"ok","reference":"r"}`)
	}), sent
}

func serving(t *testing.T, handler http.HandlerFunc) *httpprovider.Provider {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	provider, err := httpprovider.New(httpprovider.Config{URL: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	return provider
}

func TestAPartialRefundGoesOnlyToAProviderThatDeclaresIt(t *testing.T) {
	for _, c := range []struct {
		capabilities string
		repeat       bool
		want         call.Status
	}{
		{`200 {"supports":["partial-refund"]}`, false, call.Done}, {`200 {"supports":["void"]}`, false, call.Refused},
		{"404 ", false, call.Refused}, {"404 ", true, call.Unknown}, {"500 ", false, call.Unknown}, {"429 ", false, call.Unknown},
	} {
		provider, sent := declaring(t, c.capabilities)
		request := refund(t)
		request.Amount, request.PartID, request.Repeat = "18.600", "o_1", c.repeat
		if whole := provider.Call(t.Context(), request); whole.Status != call.Done {
			t.Errorf("%+v: a refund of the total got %+v", c, whole)
		}
		request.Amount = "1.250"
		outcome := provider.Call(t.Context(), request)
		last := (*sent)[len(*sent)-1]
		switch asked := strings.Contains(last, `"amount":1.250`) && strings.Contains(last, `"refundId":"o_1"`); {
		case outcome.Status != c.want, asked != (c.want == call.Done), outcome.Unsent != (c.want == call.Unknown):
			t.Errorf("%+v: sent %v, and got %+v", c, *sent, outcome)
		case !asked && !strings.Contains(outcome.Detail, "partial-refund"):
			t.Errorf("%+v: %q does not name the capability", c, outcome.Detail)
		}
	}
}
