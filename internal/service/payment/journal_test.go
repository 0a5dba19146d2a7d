package payment_test

import (
	"errors"
	"fmt"
	"testing"

	"ordersaga/internal/domain/books"
	"ordersaga/internal/domain/validate"
	"ordersaga/internal/service/payment"
	"ordersaga/internal/store"
	"ordersaga/test/rig/inprocess"
)

func TestTheJournalIsFilteredAndPagedOldestFirst(t *testing.T) {
	s := inprocess.New(t)
	dollars := s.Buy(inprocess.Basket)
	s.Buy(inprocess.BasketWith(`"currency":"JPY"`))
	between := s.Now()
	s.Report(dollars, refund("5"))
	for want, filter := range map[string]payment.Filter{
		"[20.00 USD 20 JPY -5.00 USD]": {},
		"[20.00 USD -5.00 USD]":        {OrderID: dollars},
		"[20 JPY]":                     {Currency: "JPY"},
		"[20.00 USD 20 JPY]":           {To: between},
		"[-5.00 USD]":                  {From: between, OrderID: dollars},
	} {
		var amounts []string
		var after store.Cursor
		for more := true; more; more = after != nil {
			page, err := s.Payment.List(s.Context(), filter, after, 1)
			s.Must(err)
			for _, row := range page.Items {
				amounts = append(amounts, row.Money().String())
			}
			after = page.Next
		}
		s.Equal(fmt.Sprintf("%+v", filter), amounts, want)
	}
}

func TestADifferenceIsListedUntilItIsMendedOrAccepted(t *testing.T) {
	s := inprocess.New(t)
	found := []books.Finding{
		{Violation: books.Violation{OrderID: "o1", ID: "mended"}}, {Violation: books.Violation{OrderID: "o1", ID: "accepted"}},
	}
	open := func() (ids []string) {
		findings, err := s.Payment.OpenFindings(s.Context(), "o1")
		s.Must(err)
		for _, finding := range findings {
			ids = append(ids, finding.ID)
		}
		return ids
	}
	s.Must(s.Payment.KeepFindings(s.Context(), found, nil, s.Now()))
	_, err := s.Payment.AcceptFinding(s.Context(), "accepted", " ")
	faults, _ := errors.AsType[validate.Faults](err)
	s.Equal("the faults of a blank note, and what is open", []any{len(faults), open()}, "[1 [accepted mended]]")

	for _, note := range []string{"first", "second"} {
		finding, err := s.Payment.AcceptFinding(s.Context(), "accepted", note)
		s.Must(err)
		s.Equal("the note that stands", finding.Acceptance.Note, "first")
	}
	s.Must(s.Payment.KeepFindings(s.Context(), found, nil, s.Now()))
	s.Equal("after both are found again", open(), "[mended]")
	s.Must(s.Payment.KeepFindings(s.Context(), nil, found[:1], s.Now()))
	s.Equal("after the other is mended", open(), "[]")
	_, err = s.Payment.Finding(s.Context(), "mended")
	s.Refused("the mended difference", err, payment.ErrNoFinding)
}
