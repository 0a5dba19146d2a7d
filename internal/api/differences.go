package api

import (
	"context"
	"errors"
	"net/http"

	"ordersaga/internal/domain/books"
	"ordersaga/internal/service/payment"
	"ordersaga/internal/store"
)

// AcceptedDifference is a difference with the payment provider that a person has taken off the list.
type AcceptedDifference struct {
	books.Violation
	Accepted books.Acceptance `json:"accepted"`
}

// AcceptanceNote is the body that accepts a difference.
type AcceptanceNote struct {
	Note string `json:"note" doc:"Why the difference cannot be mended. At most 1,000 characters."`
}

type acceptInput struct {
	ID   string `path:"id"`
	Body AcceptanceNote
}

func showAccepted(f *books.Finding) AcceptedDifference {
	return AcceptedDifference{f.Violation, *f.Acceptance}
}

func (s *Server) differenceRoutes() {
	answer(s, route{
		id: "resolve-difference", method: http.MethodPost, path: "/reconciliation/differences/{id}/resolve", tag: "reconciliation",
		summary: "Accept a difference with the provider that cannot be mended",
	},
		func(ctx context.Context, in *acceptInput) (AcceptedDifference, error) {
			f, err := s.Services.Payment.AcceptFinding(ctx, in.ID, in.Body.Note)
			if errors.Is(err, payment.ErrNoFinding) {
				return AcceptedDifference{}, newProblem(http.StatusNotFound, err.Error())
			} else if err != nil {
				return AcceptedDifference{}, inBody(err)
			}
			return showAccepted(&f), nil
		})
	answer(s, report("list-accepted-differences", "/reconciliation/accepted", "reconciliation", "List accepted differences, the latest first"),
		func(ctx context.Context, in *Paging) (List[AcceptedDifference], error) {
			return ListOf(*in, func(after store.Cursor, limit int) (store.Page[books.Finding], error) {
				return s.Services.Payment.AcceptedFindings(ctx, after, limit)
			}, showAccepted)
		})
}
