package stripetest

import (
	"net/http"
	"slices"
)

// listIntents returns all of them in one page, newest first.
func (s *Server) listIntents(r *http.Request) reply {
	var page struct {
		Data []*intent `json:"data"`
	}
	for _, candidate := range slices.Backward(s.intents) {
		if candidate.Created >= integerOr(r, "created[gte]", 0) {
			page.Data = append(page.Data, candidate)
		}
	}
	return respond(http.StatusOK, page)
}
