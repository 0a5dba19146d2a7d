package api

import (
	"net/http"
	"net/url"
	"strings"
)

// InQuery stands in a path for an id or a SKU that is given in the query instead, as in /orders/-?id=..
// Browsers and many HTTP libraries remove the segments "." and ".." from a path, however they are escaped.
const InQuery = "-"

// find returns the handler and the pattern of a request's route, and sets the request's path values.
// The pattern is empty if there is no such route.
//
// The router cannot set the values itself, because it takes the segment %2F for a trailing slash,
// which no wildcard matches. Each wildcard of a pattern must stand for exactly one segment.
func (s *Server) find(r *http.Request) (handler http.Handler, pattern string) {
	routed := r
	if r.URL.RawPath != "" {
		segments := strings.Split(r.URL.EscapedPath(), "/")
		for i, segment := range segments {
			if strings.EqualFold(segment, "%2F") {
				segments[i] = InQuery
			}
		}
		routed = &http.Request{
			Method: r.Method, Host: r.Host, URL: &url.URL{RawPath: strings.Join(segments, "/"), RawQuery: r.URL.RawQuery},
		}
		routed.URL.Path, _ = url.PathUnescape(routed.URL.RawPath) // EscapedPath returns only valid escapes.
	}
	handler, r.Pattern = s.mux.Handler(routed)
	if strings.Contains(r.Pattern, "{") {
		setPathValues(r)
	}
	return handler, r.Pattern
}

func setPathValues(r *http.Request) {
	parts, segments := strings.Split(r.Pattern, "/"), strings.Split(r.URL.EscapedPath(), "/")
	for i := range min(len(parts), len(segments)) {
		name, isWildcard := strings.CutPrefix(strings.TrimSuffix(parts[i], "}"), "{")
		if !isWildcard {
			continue
		}
		value, _ := url.PathUnescape(segments[i]) // EscapedPath returns only valid escapes.
		if value == InQuery && r.URL.Query().Has(name) {
			value = r.URL.Query().Get(name)
		}
		r.SetPathValue(name, value)
	}
}
