// Package outbound owns what holds for every HTTP call to the outside: no redirects, bounded
// replies, signatures, and no secret in an error.
package outbound

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/version"
)

// MaxReplyBytes is where the reading of a reply fails.
const MaxReplyBytes = 1 << 20

// Config says where calls go.
type Config struct {
	URL string
	// SigningSecret, if not empty, signs each call as a Standard Webhook.
	SigningSecret string
	// Transport may be nil.
	Transport http.RoundTripper
}

// Client follows no redirect, which would send an order and its signature to an address that nobody chose.
func Client(transport http.RoundTripper) *http.Client {
	return &http.Client{
		Transport:     bounded{cmp.Or(transport, http.DefaultTransport)},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

type bounded struct{ next http.RoundTripper }

func (b bounded) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := b.next.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, MaxReplyBytes)
	}
	return response, err
}

// ParseURL never quotes the text, which may hold a password or a token.
func ParseURL(text string) (*url.URL, error) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" {
		return nil, errors.New("the URL must begin with http:// or https:// and a host")
	}
	return parsed, nil
}

// Endpoint takes signed JSON.
type Endpoint struct {
	base   *url.URL
	signer *standardwebhooks.Webhook
	client *http.Client
}

// New checks the configuration. It makes no call.
func New(config Config) (*Endpoint, error) {
	base, err := ParseURL(config.URL)
	if err != nil {
		return nil, err
	}
	e := &Endpoint{base: base, client: Client(config.Transport)}
	if config.SigningSecret != "" {
		if e.signer, err = standardwebhooks.NewWebhook(config.SigningSecret); err != nil {
			return nil, errors.New("the signing secret must be whsec_ and then base64")
		}
	}
	return e, nil
}

// Reply is how a call was answered. Its Status is 0 if it was not.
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
	request, err := e.request(ctx, path, key, body)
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

func (e *Endpoint) request(ctx context.Context, path, key string, body []byte) (*http.Request, error) {
	address := e.base
	if path != "" {
		address = address.JoinPath(path)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	now := time.Now()
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "ordersaga/"+version.String())
	request.Header.Set("Idempotency-Key", key)
	request.Header.Set(standardwebhooks.HeaderWebhookID, key)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	if e.signer == nil {
		return request, nil
	}
	signature, err := e.signer.Sign(key, now, body)
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return request, err
}

// Unknown is the outcome of a reply that settles nothing.
func (r Reply) Unknown() call.Outcome {
	if r.Err != nil {
		return Unanswered(r.Err)
	}
	const excerpt = 200
	detail := fmt.Sprintf("HTTP %d %s", r.Status, bytes.TrimSpace(r.Body[:min(len(r.Body), excerpt)]))
	return call.Outcome{Status: call.Unknown, Detail: detail, RetryAfter: r.retryAfter}
}

// Unanswered is the outcome of a call that failed on its way.
func Unanswered(err error) call.Outcome {
	if failure, is := errors.AsType[*url.Error](err); is {
		err = failure.Err // Its own text has the URL.
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return call.Outcome{Status: call.Unknown, Detail: "no answer in time"}
	}
	return call.Outcome{Status: call.Unknown, Detail: "no clear answer: " + err.Error()}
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
