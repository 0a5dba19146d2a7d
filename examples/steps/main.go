// Command steps is two steps of a shop's own, for docs/guides/add-a-step.md. /licence issues a key and can revoke it.
// /approval leaves each order to a person.
package main

import (
	"crypto/rand"
	"encoding/json"
	"flag"
	"log"
	"net/http"
	"sync"
	"time"
)

type request struct {
	OrderID  string `json:"orderId"`
	Metadata struct {
		Domain string `json:"domain"`
	} `json:"metadata"`
}

type answer struct {
	Status string            `json:"status"`
	Reason string            `json:"reason,omitempty"`
	Data   map[string]string `json:"data,omitempty"`
}

// licences is by order id. A real step keeps this in its database.
type licences map[string]string

func (l licences) issue(order request) answer {
	if order.Metadata.Domain == "blocked.example" {
		return answer{Status: "refused", Reason: "this domain may not be licensed"}
	}
	l[order.OrderID] = rand.Text()
	log.Printf("issued a licence for order %q", order.OrderID)
	return answer{Status: "ok", Data: map[string]string{"key": l[order.OrderID]}}
}

// revoke also succeeds where there is nothing to undo.
func (l licences) revoke(order request) answer {
	delete(l, order.OrderID)
	log.Printf("revoked any licence of order %q", order.OrderID)
	return answer{Status: "ok"}
}

func main() {
	listen := flag.String("listen", "127.0.0.1:7071", "address to serve on")
	flag.Parse()
	issued, steps := licences{}, &server{answers: map[string]answer{}}
	http.Handle("POST /licence/do", steps.once(issued.issue))
	http.Handle("POST /licence/undo", steps.once(issued.revoke))
	http.Handle("POST /approval/do", steps.once(func(request) answer { return answer{Status: "pending", Reason: "waiting for a person"} }))
	http.Handle("POST /approval/undo", steps.once(func(request) answer { return answer{Status: "ok"} }))
	log.Printf("serving on http://%s", *listen)
	log.Fatal((&http.Server{Addr: *listen, ReadTimeout: 10 * time.Second}).ListenAndServe())
}

type server struct {
	mu sync.Mutex
	// answers is by Idempotency-Key. A real step stores each in the transaction of its effect.
	answers map[string]answer
}

// once acts the first time that it sees a key, and repeats that answer ever after.
func (s *server) once(act func(request) answer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var order request
		key := r.Header.Get("Idempotency-Key")
		if key == "" || json.NewDecoder(r.Body).Decode(&order) != nil {
			http.Error(w, "send JSON and an Idempotency-Key", http.StatusBadRequest)
			return
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if _, seen := s.answers[key]; !seen {
			s.answers[key] = act(order)
		}
		_ = json.NewEncoder(w).Encode(s.answers[key]) // If the answer is lost, the same key comes again.
	}
}
