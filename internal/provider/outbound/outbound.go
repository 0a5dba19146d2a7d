// Package outbound owns what holds for every HTTP call to the outside: no redirects, bounded
// replies, signatures, and no secret in an error.
package outbound

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/process/version"
)

// MaxReplyBytes limits a reply's body. Reading past it fails.
const MaxReplyBytes = 1 << 20

// Config says where calls go.
type Config struct {
	URL string
	// SigningSecret, if not empty, signs each call as a Standard Webhook. It may be several with commas
	// between, each of which adds its signature, so that the receiver can change over at any time.
	SigningSecret string
	// Transport may be nil.
	Transport http.RoundTripper
}

// Client returns an HTTP client that follows no redirect, since that would send an order and its signature to an address that nobody chose.
func Client(transport http.RoundTripper, maxReplyBytes int64) *http.Client {
	return &http.Client{
		Transport:     boundedTransport{cmp.Or(transport, http.DefaultTransport), maxReplyBytes},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// boundedTransport limits the size of replies, and marks the failures of requests that were certainly not sent.
type boundedTransport struct {
	next          http.RoundTripper
	maxReplyBytes int64
}

// notConnectedError is the failure of a request that never got a connection, so none of it was written.
type notConnectedError struct{ error }

func (n notConnectedError) Unwrap() error { return n.error }

func (b boundedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	// A dial error does not prove that nothing was sent: net/http retries a request whose connection broke,
	// and that second attempt may be what failed to dial. So watch whether any connection was obtained.
	var dialled, connected atomic.Bool
	trace := &httptrace.ClientTrace{
		GetConn: func(string) { dialled.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	}
	response, err := b.next.RoundTrip(request.WithContext(httptrace.WithClientTrace(request.Context(), trace)))
	switch {
	case err == nil:
		response.Body = http.MaxBytesReader(nil, response.Body, b.maxReplyBytes)
	case dialled.Load() && !connected.Load():
		err = notConnectedError{err}
	}
	return response, err
}

// ParseURL accepts an http or https URL. Its error never quotes the text, which may hold a password or a token.
func ParseURL(text string) (*url.URL, error) {
	parsed, err := url.Parse(text)
	isHTTP := err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https")
	if !isHTTP || parsed.Host == "" {
		return nil, errors.New("the URL must begin with http:// or https:// and a host")
	}
	return parsed, nil
}

// Endpoint is a base URL to which signed requests are sent.
type Endpoint struct {
	base    *url.URL
	signers []*standardwebhooks.Webhook
	client  *http.Client
}

// New checks the configuration. It makes no call.
func New(config Config) (*Endpoint, error) {
	base, err := ParseURL(config.URL)
	if err != nil {
		return nil, err
	}
	e := &Endpoint{base: base, client: Client(config.Transport, MaxReplyBytes)}
	keys, err := SigningKeys(config.SigningSecret)
	for _, key := range keys {
		signer, invalid := standardwebhooks.NewWebhookRaw(key)
		e.signers = append(e.signers, signer)
		err = cmp.Or(err, invalid)
	}
	return e, err
}

// SigningKeys decodes a list of signing secrets.
func SigningKeys(secrets string) (keys [][]byte, err error) {
	for secret := range strings.FieldsFuncSeq(secrets, func(r rune) bool { return r == ',' || r == ' ' }) {
		key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
		if err != nil {
			return nil, errors.New("the signing secret must be whsec_ and then base64")
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// Reply is the response to a call. Its Status is 0 if none came.
type Reply struct {
	Status int
	Body   []byte
	// Err is why there is no answer, or not all of one.
	Err        error
	retryAfter time.Duration
}

// Post sends the payload as JSON to a path under the endpoint's URL, or to the URL itself if that is empty.
func Post[T any](ctx context.Context, e *Endpoint, path, key string, payload T) Reply {
	body, err := json.Marshal(payload)
	if err != nil {
		return Reply{Err: err}
	}
	return e.send(ctx, http.MethodPost, e.address(path, nil), key, body)
}

// Get asks for a path under the endpoint's URL. It is signed like any call, over an empty body.
func (e *Endpoint) Get(ctx context.Context, path string, query url.Values) Reply {
	return e.send(ctx, http.MethodGet, e.address(path, query), path+"_"+rand.Text(), nil)
}

// address keeps the query of the endpoint's own URL, which may hold a token.
func (e *Endpoint) address(path string, query url.Values) string {
	if path == "" {
		return e.base.String()
	}
	address := e.base.JoinPath(path)
	if address.RawQuery != "" && len(query) > 0 {
		address.RawQuery += "&"
	}
	address.RawQuery += query.Encode()
	return address.String()
}

func (e *Endpoint) send(ctx context.Context, method, address, key string, body []byte) Reply {
	request, err := e.request(ctx, method, address, key, body)
	if err != nil {
		return Reply{Err: err}
	}
	response, err := e.client.Do(request)
	if err != nil {
		return Reply{Err: err}
	}
	defer response.Body.Close()
	reply := Reply{Status: response.StatusCode, retryAfter: RetryAfter(response.Header)}
	reply.Body, reply.Err = io.ReadAll(response.Body)
	return reply
}

func (e *Endpoint) request(ctx context.Context, method, address, key string, body []byte) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	now := time.Now()
	if method == http.MethodPost {
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Idempotency-Key", key)
	}
	request.Header.Set("User-Agent", "ordersaga/"+version.String())
	request.Header.Set(standardwebhooks.HeaderWebhookID, key)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	signatures := make([]string, len(e.signers))
	for i, signer := range e.signers {
		if signatures[i], err = signer.Sign(key, now, body); err != nil {
			return nil, err
		}
	}
	if len(signatures) > 0 {
		request.Header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	}
	return request, nil
}

// Unknown is the outcome of a reply that does not say whether the call took effect.
func (r Reply) Unknown() call.Outcome {
	if r.Err != nil {
		return Unanswered(r.Err)
	}
	const excerptBytes = 200
	detail := fmt.Sprintf("HTTP %d %s", r.Status, bytes.TrimSpace(r.Body[:min(len(r.Body), excerptBytes)]))
	return call.Outcome{Status: call.Unknown, Detail: detail, RetryAfter: r.retryAfter, Throttled: r.Status == http.StatusTooManyRequests}
}

// Unanswered is the outcome of a call that got no complete response.
func Unanswered(err error) call.Outcome {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // A url.Error's text includes the URL, which may hold a secret.
	}
	_, unsent := errors.AsType[notConnectedError](err)
	if errors.Is(err, context.DeadlineExceeded) {
		return call.Outcome{Status: call.Unknown, Unsent: unsent, Detail: "no answer in time"}
	}
	return call.Outcome{Status: call.Unknown, Unsent: unsent, Detail: "no clear answer: " + err.Error()}
}

// RetryAfter reads the header of that name, as seconds or as a date. It is 0 if there is none.
func RetryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(text); err == nil {
		return max(0, time.Until(at))
	}
	return 0
}
