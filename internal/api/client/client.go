// Package client owns the calling side of the HTTP API, for the commands and the tests.
package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/segmentio/encoding/json"

	"ordersaga/internal/api"
)

const (
	// maxIdleConnections lets a load test reuse its connections.
	maxIdleConnections = 2048
	dialTimeout        = 10 * time.Second
)

// Client calls one server.
type Client struct {
	base, token string
	http        *http.Client
}

// New returns a client of the server at the URL. The token may be empty.
func New(address, token string) (*Client, error) {
	parsed, err := url.Parse(address)
	if err != nil || !isHTTP(parsed) {
		return nil, errors.New("the server's URL must look like http://127.0.0.1:6080")
	}
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: dialTimeout}).DialContext,
		MaxIdleConnsPerHost: maxIdleConnections, IdleConnTimeout: time.Minute, DisableCompression: true,
	}
	return &Client{base: strings.TrimRight(address, "/"), token: token, http: &http.Client{Transport: transport}}, nil
}

func isHTTP(address *url.URL) bool {
	return (address.Scheme == "http" || address.Scheme == "https") && address.Host != ""
}

// Close drops idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Refusal is the server's answer to a request that it did not carry out.
type Refusal struct{ api.Problem }

func (r *Refusal) Error() string {
	text := r.Detail
	for _, fault := range r.Errors {
		if !strings.Contains(r.Detail, fault.Message) {
			text += "; " + fault.Location + ": " + fault.Message
		}
	}
	return text
}

// Status returns the HTTP status of a Refusal, or 0 for any other error.
func Status(err error) int {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.Status
	}
	return 0
}

// Transient reports a transient error, after which the same request may succeed: no answer, a 429 or a 5xx.
func Transient(err error) bool {
	status := Status(err)
	return err != nil && (status == 0 || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError)
}

type request struct {
	method, path string
	query        url.Values
	// key is the Idempotency-Key, if any.
	key string
}

// segment escapes text for use as one segment of a path. Dots are escaped too, or ".." would name the parent path.
func segment(text string) string { return strings.ReplaceAll(url.PathEscape(text), ".", "%2E") }

func get[T any](ctx context.Context, c *Client, path string, query url.Values) (T, error) {
	answer, _, err := exchange[T](ctx, c, request{method: http.MethodGet, path: path, query: query}, nil)
	return answer, err
}

func send[T, B any](ctx context.Context, c *Client, r request, body B) (answer T, header http.Header, err error) {
	data, err := json.Append(nil, body, 0)
	if err != nil {
		return answer, nil, err
	}
	return exchange[T](ctx, c, r, data)
}

func post[T, B any](ctx context.Context, c *Client, path string, body B) (T, error) {
	answer, _, err := send[T](ctx, c, request{method: http.MethodPost, path: path}, body)
	return answer, err
}

func exchange[T any](ctx context.Context, c *Client, r request, body []byte) (answer T, header http.Header, err error) {
	stream, header, err := c.open(ctx, r, body)
	if err != nil {
		return answer, header, err
	}
	defer stream.Close()
	data, err := io.ReadAll(stream)
	if err != nil {
		return answer, nil, fmt.Errorf("reading the server's answer: %w", err)
	}
	if err := json.Unmarshal(data, &answer); err != nil {
		return answer, nil, fmt.Errorf("the answer does not look like ordersaga's: %w", err)
	}
	return answer, header, nil
}

// open returns the body of a successful answer, unread.
func (c *Client) open(ctx context.Context, r request, body []byte) (io.ReadCloser, http.Header, error) {
	address := c.base + r.path
	if len(r.query) > 0 {
		address += "?" + r.query.Encode()
	}
	outgoing, err := http.NewRequestWithContext(ctx, r.method, address, bytes.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	if c.token != "" {
		outgoing.Header.Set("Authorization", "Bearer "+c.token)
	}
	if r.key != "" {
		outgoing.Header.Set("Idempotency-Key", r.key)
	}
	response, err := c.http.Do(outgoing)
	if err != nil {
		return nil, nil, fmt.Errorf("no answer from the server (is `ordersaga serve` running, and --url right?): %w", err)
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response.Body, response.Header, nil
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, nil, fmt.Errorf("reading the server's answer: %w", err)
	}
	refusal := new(Refusal)
	if json.Unmarshal(data, &refusal.Problem) != nil || refusal.Detail == "" {
		refusal.Detail = "the server answered " + response.Status
	}
	refusal.Status = response.StatusCode
	return nil, response.Header, refusal
}
