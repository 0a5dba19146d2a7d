package kafka_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"ordersaga/internal/bus/kafka"
)

// bearerShop has a broker that takes one OAUTHBEARER message, laid out as in RFC 7628. The fake does not know the mechanism.
func bearerShop(t *testing.T, accepted string) *shop {
	t.Parallel()
	cluster := fakeCluster(t)
	cluster.ControlKey(kmsg.SASLHandshake.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		return request.ResponseKind(), nil, true
	})
	cluster.ControlKey(kmsg.SASLAuthenticate.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		response := request.ResponseKind().(*kmsg.SASLAuthenticateResponse)
		if string(request.(*kmsg.SASLAuthenticateRequest).SASLAuthBytes) != accepted {
			response.ErrorCode = kerr.SaslAuthenticationFailed.Code
		}
		return response, nil, true
	})
	return newShop(t, cluster.ListenAddrs())
}

func (p *process) isUnready(because string) (err error) {
	p.shop.Helper()
	p.shop.until("the bus is unready with "+because, func() bool {
		err = p.Ping(p.shop.Context())
		return err != nil && strings.Contains(err.Error(), because)
	})
	return err
}

func TestOAuthBearerSignsInWithClientCredentials(t *testing.T) {
	s := bearerShop(t, "n,,\x01auth=Bearer granted\x01logicalCluster=lkc-1\x01\x01")
	var granted atomic.Int64
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		id, secret, _ := r.BasicAuth()
		if id != "shop" || secret != "right" || r.FormValue("grant_type") != "client_credentials" || r.FormValue("scope") != "kafka" {
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprintf(w, `{"error":"invalid_client","error_description":"%s%s is wrong"}`, secret, r.FormValue("client_secret"))
			return
		}
		granted.Add(1)
		fmt.Fprint(w, `{"access_token":"granted","token_type":"Bearer","expires_in":3600}`)
	}))
	t.Cleanup(issuer.Close)
	s.config.SASL = kafka.SASL{Mechanism: "OAUTHBEARER", User: "shop", Password: "right", OAuth: kafka.OAuth{
		TokenURL: issuer.URL, Scopes: []string{"kafka"}, Extensions: map[string]string{"logicalCluster": "lkc-1"},
	}}
	p := s.process("db")
	p.write(1)
	p.gets(p.read(), 1)
	if granted.Load() != 1 {
		t.Errorf("the connections asked for %d tokens, where one lasts an hour", granted.Load())
	}

	s.config.SASL.Password = "hunter2"
	if err := s.process("db").isUnready("invalid_client"); strings.Contains(err.Error(), "hunter2") {
		t.Errorf("the secret is in the error: %v", err)
	}
}

func TestARenewedTokenFileIsReadWithoutARestart(t *testing.T) {
	s := bearerShop(t, "n,,\x01auth=Bearer renewed\x01\x01")
	file := filepath.Join(t.TempDir(), "token")
	s.must(os.WriteFile(file, []byte("expired\n"), 0o600))
	s.config.SASL = kafka.SASL{Mechanism: "oauthbearer", OAuth: kafka.OAuth{TokenFile: file}}
	p := s.process("db")
	_ = p.isUnready("SASL_AUTHENTICATION_FAILED")
	s.must(os.WriteFile(file, []byte("renewed\n"), 0o600))
	p.write(1)
}

func TestALoginThatCannotWorkIsRefusedAtTheStart(t *testing.T) {
	const bearer, address = "oauthbearer", "https://127.0.0.1/token"
	for want, login := range map[string]kafka.SASL{
		"needs a mechanism":             {User: "shop"},
		"needs a user and a password":   {Mechanism: "plain"},
		"is not plain":                  {Mechanism: "gssapi", User: "shop", Password: "right"},
		"need the SASL mechanism":       {OAuth: kafka.OAuth{TokenURL: address}},
		"either a token URL or a token": {Mechanism: bearer},
		"needs the client's id":         {Mechanism: bearer, OAuth: kafka.OAuth{TokenURL: address}},
		"must begin with https":         {Mechanism: bearer, OAuth: kafka.OAuth{TokenURL: "token"}},
		"reading the token file":        {Mechanism: bearer, OAuth: kafka.OAuth{TokenFile: filepath.Join(t.TempDir(), "absent")}},
		"takes no user":                 {Mechanism: bearer, User: "shop", OAuth: kafka.OAuth{TokenFile: "token"}},
	} {
		_, err := kafka.Open(t.Context(), kafka.Config{Brokers: fake(t), Partitions: 1, Replication: 1, SASL: login})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
