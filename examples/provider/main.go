// Command provider is the smallest payment provider and carrier that keeps ordersaga's protocol.
// It declines totals above 1,000 and prints each thing that it does.
//
//	go run ./examples/provider
//	ordersaga serve --payment-provider http://127.0.0.1:7070 --shipping-provider http://127.0.0.1:7070
package main

import (
	"crypto/rand"
	"encoding/json"
	"flag"
	"io"
	"log"
	"math/big"
	"net/http"
	"os"
	"sync"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const maxBodyBytes = 2 << 20

var limit = big.NewRat(1000, 1)

type request struct {
	OrderID  string      `json:"orderId"`
	Amount   json.Number `json:"amount"` // Never a float.
	Currency string      `json:"currency"`
}

type answer struct {
	Status    string `json:"status"`
	Reference string `json:"reference,omitempty"`
	Reason    string `json:"reason,omitempty"`
}

type provider struct {
	// verifier is nil if there is no signing secret.
	verifier *standardwebhooks.Webhook

	mu sync.Mutex
	// answers is by Idempotency-Key. A real provider stores each in the transaction of its effect.
	answers map[string]answer
	// paid is what is left to refund of each order.
	paid map[string]*big.Rat
}

func main() {
	listen := flag.String("listen", "127.0.0.1:7070", "address to serve on")
	flag.Parse()
	handler, err := newHandler(os.Getenv("ORDERSAGA_SIGNING_SECRET"))
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("serving on http://%s", *listen)
	log.Fatal((&http.Server{Addr: *listen, Handler: handler, ReadTimeout: 10 * time.Second}).ListenAndServe())
}

func newHandler(secret string) (_ http.Handler, err error) {
	p := &provider{answers: map[string]answer{}, paid: map[string]*big.Rat{}}
	if secret != "" {
		p.verifier, err = standardwebhooks.NewWebhook(secret)
	}
	mux := http.NewServeMux()
	for _, operation := range []string{"charge", "refund", "book", "cancel", "void"} {
		mux.HandleFunc("POST /"+operation, func(w http.ResponseWriter, r *http.Request) { p.serve(w, r, operation) })
	}
	mux.HandleFunc("GET /capabilities", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"supports":["void","partial-refund"]}`) // If the answer is lost, the question comes again.
	})
	return mux, err
}

func (p *provider) serve(w http.ResponseWriter, r *http.Request, operation string) {
	var order request
	key := r.Header.Get("Idempotency-Key")
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	switch {
	case p.verifier != nil && p.verifier.Verify(body, r.Header) != nil:
		http.Error(w, "the signature is not valid", http.StatusUnauthorized)
	case err != nil || key == "" || json.Unmarshal(body, &order) != nil:
		http.Error(w, "send JSON and an Idempotency-Key", http.StatusBadRequest)
	default:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(p.once(key, operation, order)) // If the answer is lost, the same key comes again.
	}
}

// once acts the first time that it sees a key, and repeats that answer ever after.
func (p *provider) once(key, operation string, order request) answer {
	p.mu.Lock()
	defer p.mu.Unlock()
	result, seen := p.answers[key]
	if !seen {
		result = p.act(operation, order)
		p.answers[key] = result
		log.Printf("%s %q for order %q: %s", operation, order.Amount.String()+" "+order.Currency, order.OrderID, result.Status)
	}
	if operation == "void" && result.Status == "refused" {
		return answer{Status: "voided"}
	}
	return result
}

func (p *provider) act(operation string, order request) answer {
	amount, valid := new(big.Rat).SetString(order.Amount.String())
	switch {
	case operation == "void": // The key is that of the call to be called off, which may yet arrive.
		return answer{Status: "refused", Reason: "it was voided"}
	case operation == "charge" && (!valid || amount.Cmp(limit) > 0):
		return answer{Status: "refused", Reason: "the total is above the card's limit"}
	case operation == "charge":
		p.paid[order.OrderID] = amount
	case operation == "refund":
		left := p.paid[order.OrderID]
		if !valid || left == nil || amount.Cmp(left) > 0 {
			return answer{Status: "refused", Reason: "that is more than is left of the charge"}
		}
		left.Sub(left, amount)
	}
	return answer{Status: "ok", Reference: operation + "_" + rand.Text()}
}
