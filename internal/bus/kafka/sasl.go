package kafka

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/oauth"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// SASL is how to log in.
type SASL struct {
	// Mechanism is "plain", "scram-sha-256", "scram-sha-512", "oauthbearer", or empty for none.
	Mechanism string
	// User and Password are the client's id and secret where there is a TokenURL.
	User, Password string
	OAuth          OAuth
}

// OAuth is where the tokens of OAUTHBEARER come from: a URL or a file.
type OAuth struct {
	// TokenURL gives tokens for client credentials (RFC 6749, section 4.4).
	TokenURL string
	Scopes   []string
	// TokenFile is read at each login, so another program may renew it.
	TokenFile string
	// Extensions go to the broker with each token.
	Extensions map[string]string
}

// mechanism returns nil where there is no login.
func (s SASL) mechanism() (sasl.Mechanism, error) {
	name, o := strings.ToLower(s.Mechanism), s.OAuth
	hasOAuthSettings := o.TokenURL != "" || o.TokenFile != "" || len(o.Scopes) > 0 || len(o.Extensions) > 0
	switch {
	case name == "oauthbearer":
		return s.oauthBearer()
	case hasOAuthSettings:
		return nil, errors.New("OAuth settings need the SASL mechanism oauthbearer")
	case name == "" && s.User == "" && s.Password == "":
		return nil, nil
	case name == "":
		return nil, errors.New("a SASL user or password needs a mechanism")
	case s.User == "" || s.Password == "":
		return nil, errors.New("a SASL mechanism needs a user and a password")
	case name == "plain":
		return plain.Auth{User: s.User, Pass: s.Password}.AsMechanism(), nil
	case name == "scram-sha-256":
		return scram.Auth{User: s.User, Pass: s.Password}.AsSha256Mechanism(), nil
	case name == "scram-sha-512":
		return scram.Auth{User: s.User, Pass: s.Password}.AsSha512Mechanism(), nil
	}
	return nil, fmt.Errorf("the SASL mechanism %q is not plain, scram-sha-256, scram-sha-512 or oauthbearer", s.Mechanism)
}

func (s SASL) oauthBearer() (sasl.Mechanism, error) {
	tokens, err := s.tokenSource()
	if err != nil {
		return nil, err
	}
	return oauth.Oauth(func(context.Context) (oauth.Auth, error) {
		token, err := tokens.Token()
		if err != nil {
			return oauth.Auth{}, err
		}
		return oauth.Auth{Token: token.AccessToken, Extensions: s.OAuth.Extensions}, nil
	}), nil
}

func (s SASL) tokenSource() (oauth2.TokenSource, error) {
	o := s.OAuth
	address, err := url.Parse(o.TokenURL)
	isHTTP := err == nil && address.Host != "" && (address.Scheme == "https" || address.Scheme == "http")
	switch {
	case (o.TokenURL == "") == (o.TokenFile == ""):
		return nil, errors.New("oauthbearer needs either a token URL or a token file")
	case o.TokenFile != "" && (s.User != "" || s.Password != "" || len(o.Scopes) > 0):
		return nil, errors.New("a token file takes no user, password or scope")
	case o.TokenFile != "":
		_, err := tokenFile(o.TokenFile).Token()
		return tokenFile(o.TokenFile), err
	case !isHTTP:
		return nil, errors.New("the token URL must begin with https:// or http://")
	case s.User == "" || s.Password == "":
		return nil, errors.New("a token URL needs the client's id and secret, as the SASL user and password")
	}
	credentials := &clientcredentials.Config{ClientID: s.User, ClientSecret: s.Password, TokenURL: o.TokenURL, Scopes: o.Scopes}
	return oauth2.ReuseTokenSource(nil, tokenServer{credentials}), nil
}

type tokenFile string

func (f tokenFile) Token() (*oauth2.Token, error) {
	content, err := os.ReadFile(string(f))
	if err != nil {
		return nil, fmt.Errorf("reading the token file: %w", err)
	}
	token := strings.TrimSpace(string(content))
	if token == "" {
		return nil, fmt.Errorf("the token file %s is empty", f)
	}
	return &oauth2.Token{AccessToken: token}, nil
}

// unstatedLifetime is how long a token is used whose server does not say when it expires. The library would use it for ever.
const unstatedLifetime = time.Minute

type tokenServer struct{ credentials *clientcredentials.Config }

func (s tokenServer) Token() (*oauth2.Token, error) {
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	// A redirect would carry the client's secret to an address that the operator did not name.
	client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	token, err := s.credentials.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	if refusal, answered := errors.AsType[*oauth2.RetrieveError](err); answered {
		// The rest of the answer is left out, since it may quote the secret.
		return nil, fmt.Errorf("the token URL answered %d %q", refusal.Response.StatusCode, refusal.ErrorCode)
	} else if err != nil {
		return nil, fmt.Errorf("asking the token URL: %w", err)
	}
	if token.Expiry.IsZero() {
		token.Expiry = time.Now().Add(unstatedLifetime)
	}
	return token, nil
}
