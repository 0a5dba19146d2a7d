package stripetest

import (
	"net/http"
	"regexp"
)

var metadataQuery = regexp.MustCompile(`^metadata\['([^']+)'\]:'([^']+)'$`)

// search knows only the query for one value of metadata.
func (s *Server) search(r *http.Request) reply {
	query := metadataQuery.FindStringSubmatch(r.FormValue("query"))
	if query == nil {
		return invalid("", "the query cannot be parsed")
	}
	result := struct {
		Object string    `json:"object"`
		Data   []*intent `json:"data"`
	}{Object: "search_result"}
	for _, candidate := range s.intents {
		if candidate.Metadata[query[1]] == query[2] {
			result.Data = append(result.Data, candidate)
		}
	}
	return respond(http.StatusOK, result)
}
