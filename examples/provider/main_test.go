package main

import (
	"net/http/httptest"
	"testing"

	"ordersaga/internal/provider/httpprovider"
	"ordersaga/internal/provider/providertest"
)

func TestTheExampleKeepsTheProtocolAndChecksSignatures(t *testing.T) {
	handler, err := newHandler(providertest.Secret)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(handler)
	defer server.Close()
	for _, kind := range []httpprovider.Kind{"payment", "shipping"} {
		for secret, passes := range map[string]bool{providertest.Secret: true, "whsec_b3RoZXI=": false} {
			findings, err := httpprovider.Check(t.Context(), httpprovider.Config{URL: server.URL, SigningSecret: secret}, kind)
			if err != nil || len(findings) == 0 {
				t.Fatal(findings, err)
			}
			for _, finding := range findings {
				if finding.OK != passes {
					t.Errorf("%s with %s: %+v", kind, secret, finding)
				}
			}
		}
	}
}
