package orders

import (
	"context"
	"slices"
	"strings"
)

const (
	// maxNearMatches keeps the list of near matches short enough for a person to read.
	maxNearMatches = 20
	// maxNames limits how many ids and addresses are searched for. A guest may have thousands of orders, each with its own customer id.
	maxNames = 100
)

// NearMatch is a customer who was not erased but may be the same person, such as one with the same e-mail address under another id.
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

// nearMatches finds the customers of unerased orders whose customer id or e-mail address equals a known name, ignoring case.
func (s *Service) nearMatches(ctx context.Context, known names) (matches []NearMatch, _ error) {
	for _, name := range known {
		ranges, err := s.rangesIgnoringCase(ctx, name, unerasedOrders, byCustomer, byEmail)
		if err != nil {
			return nil, err
		}
		page, err := s.merge(ctx, ranges, nil, nil, eraseBatchSize)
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
