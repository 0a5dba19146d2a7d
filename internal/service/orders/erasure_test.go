package orders_test

import (
	"strings"
	"testing"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/service"
	"ordersaga/internal/service/orders"
	"ordersaga/test/rig/inprocess"
)

func erased(s *inprocess.Shop, ids ...string) (each []bool) {
	s.Helper()
	for _, id := range ids {
		each = append(each, s.Order(id).Erased)
	}
	return each
}

func TestAnErasureChangesNoOrderWhileOneOfThemIsOpen(t *testing.T) {
	s := inprocess.New(t)
	finished := s.Buy(inprocess.Basket)
	resume := s.Pause("payment")
	open := s.Buy(inprocess.Basket)
	_, err := s.Orders.Erase(s.Context(), orders.ByID, "bob")
	s.Refused("the erasure", err, order.ErrStillNeeded)
	s.Equal("which are erased", erased(s, finished, open), "[false false]")

	resume()
	s.Run()
	_, err = s.Orders.Erase(s.Context(), orders.ByID, "bob")
	s.Must(err)
	s.Equal("which are erased once both are finished", erased(s, finished, open), "[true true]")
}

func TestAnErasureByAddressIgnoresLetterCaseAndNamesWhomItMayHaveMissed(t *testing.T) {
	s := inprocess.New(t)
	ids := []string{
		buyAs(s, "r1", "guest", "pip@example.org", "A"), buyAs(s, "r2", "Pip", "PIP@example.org", "A"),
		buyAs(s, "r3", "Pip", "", "A"), buyAs(s, "r4", "bob", "bob@example.org", "A"),
	}
	erasure, err := s.Orders.Erase(s.Context(), orders.ByEmail, "Pip@Example.org")
	s.Must(err)
	s.Equal("the erasure", erasure, "{2 [{Pip }]}")
	s.Equal("which are erased", erased(s, ids...), "[true true false false]")
}

func TestACustomerWhoIsOwedMoneyOrHasADisputeIsNotErasedByHandOrByAge(t *testing.T) {
	s := inprocess.New(t, func(settings *service.Settings) { settings.Orders.EraseAfter = time.Hour })
	owed, disputed, content := s.Buy(inprocess.BasketOf("olga", "A")), s.Buy(inprocess.BasketOf("dan", "A")), s.Buy(inprocess.Basket)
	s.Provider.Always(call.Refund, inprocess.Refuse)
	s.Report(owed, refund("1"))
	s.Report(disputed, aftersale.Request{Kind: aftersale.Chargeback, Amount: "10", Reference: "dp"})
	for customer, id := range map[string]string{"olga": owed, "dan": disputed} {
		_, err := s.Orders.Erase(s.Context(), orders.ByID, customer)
		s.Refused("the erasure of "+customer, err, order.ErrStillNeeded)
		s.Equal("the refusal names the order", err != nil && strings.Contains(err.Error(), id), "true")
	}

	s.Jump(2 * time.Hour)
	recent := s.Buy(inprocess.Basket)
	s.Must(s.Orders.EraseOld(s.Context()))
	s.Equal("which are erased by age", erased(s, owed, disputed, content, recent), "[false false true false]")

	s.Provider.Always(call.Refund, inprocess.Accept)
	s.Act(owed, orders.Retry(""))
	s.Jump(2 * time.Hour)
	s.Must(s.Orders.EraseOld(s.Context()))
	s.Equal("once the refund is paid", []any{erased(s, owed, disputed), s.Provider.Effects(owed)}, "[[true false] [charge book refund]]")
}
