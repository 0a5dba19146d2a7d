package message

import "strings"

const resolvedPrefix = "resolved as "

// ResolutionDetail is the Detail of a fact that records a person's resolution, such as "resolved as charged: seen in the dashboard".
func ResolutionDetail(resolution, note string) string {
	if note == "" {
		return resolvedPrefix + resolution
	}
	return resolvedPrefix + resolution + ": " + note
}

// ResolutionIn returns the resolution that a fact's Detail records, or "" if the Detail is any other text.
func ResolutionIn(detail string) string {
	rest, found := strings.CutPrefix(detail, resolvedPrefix)
	if !found {
		return ""
	}
	resolution, _, _ := strings.Cut(rest, ":")
	return resolution
}
