package api

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/validate"
)

// This file has what the routes with a dry run share, and keeps any other route from mistaking a dry run for a real request.

const dryRunParameter = "dryRun"

// DryRun is the parameter of a route that can say what it would do.
type DryRun struct {
	DryRun bool `query:"dryRun" doc:"Answer 200 with the amounts, or refuse as the real request would, and change nothing."`
}

// doneOrPreviewed describes the answers of a route with a dry run. The real request is answered with a T.
func doneOrPreviewed[T any](s *Server) map[string]*huma.Response {
	return map[string]*huma.Response{
		"200": jsonResponse[order.Preview](s, "What the request would do, if it is a dry run"),
		"202": jsonResponse[T](s, "Accepted"), "default": problemResponse(s),
	}
}

func (s *Server) dryRun(ctx context.Context, id string, try func(*order.Order) (order.Preview, error)) (order.Preview, error) {
	o, err := s.Services.Orders.Order(ctx, id)
	if err != nil {
		return order.Preview{}, err
	}
	return try(o)
}

// checkDryRun refuses a write that seems to ask for a dry run and would take effect all the same: its route has no dry run,
// or the parameter is misspelt, has no value or is given twice.
func (s *Server) checkDryRun(r *http.Request, pattern string) *problem {
	if r.URL.RawQuery == "" || r.Method == http.MethodGet || r.Method == http.MethodHead {
		return nil
	}
	var faults validate.Faults
	seen, letters := false, strings.NewReplacer("-", "", "_", "")
	for _, parameter := range strings.Split(r.URL.RawQuery, "&") {
		for _, pair := range strings.Split(parameter, ";") { // Some programs put semicolons between parameters, which no route reads.
			escaped, value, _ := strings.Cut(pair, "=")
			name, _ := url.QueryUnescape(escaped) // A malformed query has been refused already.
			if !strings.EqualFold(letters.Replace(strings.TrimSpace(name)), dryRunParameter) {
				continue
			}
			switch location := "query." + name; {
			case !s.hasDryRun(pattern):
				faults.Add(location, "is not supported by this route, so nothing was done")
			case name != dryRunParameter || pair != parameter:
				faults.Add(location, "is not a known parameter; write ?dryRun=true")
			case seen:
				faults.Add(location, "is given twice")
			case value == "":
				faults.Add(location, "must be true or false")
			}
			if seen = true; len(faults) > 0 {
				return invalid(faults)
			}
		}
	}
	return nil
}

func (s *Server) hasDryRun(pattern string) bool {
	path, isPost := strings.CutPrefix(pattern, "POST ")
	item := s.huma.OpenAPI().Paths[path]
	return isPost && item != nil && item.Post != nil &&
		slices.ContainsFunc(item.Post.Parameters, func(p *huma.Param) bool { return p.Name == dryRunParameter })
}
