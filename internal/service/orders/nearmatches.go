package orders

import (
	"context"
	"slices"
	"strings"
)

const (
	// maxNearMatches is as many as a person will read through.
	maxNearMatches = 20
	// maxNames bounds the look-ups for a guest with thousands of orders, each of which has an id of its own.
	maxNames = 100
)

// NearMatch is a customer whom an erasure has left, and who may be the person that it was meant for.
type NearMatch struct {
	CustomerID string `json:"customerId"`
	Email      string `json:"email,omitempty"`
}

// names has the ids and e-mail addresses by which one person is known.
type names []string

func (n *names) add(name string) {
	known := slices.ContainsFunc(*n, func(other string) bool { return strings.EqualFold(name, other) })
	if name != "" && !known && len(*n) < maxNames {
		*n = append(*n, name)
	}
}

// nearMatches finds the orders, not erased, whose customerId or address is one of the names in any letter case.
func (s *Service) nearMatches(ctx context.Context, known names) (matches []NearMatch, _ error) {
	for _, name := range known {
		spans, err := s.spelt(ctx, name, withCustomer, byCustomer, byEmail)
		if err != nil {
			return nil, err
		}
		page, err := s.merge(ctx, spans, nil, nil, erasedAtOnce)
		if err != nil {
			return nil, err
		}
		for _, o := range page.Items {
			if match := (NearMatch{CustomerID: o.CustomerID, Email: o.Email}); !slices.Contains(matches, match) {
				matches = append(matches, match)
			}
			if len(matches) == maxNearMatches {
				return matches, nil
			}
		}
	}
	return matches, nil
}
