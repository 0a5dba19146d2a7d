package orders

import (
	"context"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/store"
)

// Filter picks orders. Its zero value picks all.
type Filter struct {
	Status     order.Status
	CustomerID string
	Reference  string
	Attention  bool
	// AtStep picks the orders that have reached a declared step, which has yet to finish.
	AtStep message.Step
	// From and To bound when the order was placed. From is inclusive and To is not.
	From, To time.Time
	// Email ignores case. So does Text, which is part of the id, the reference, the customer or the e-mail.
	Email, Text string
	SKU         string
	Dispatch    aftersale.Dispatch
}

// List returns a page of orders, the latest placed or flagged first. A page of large orders ends before its limit.
func (s *Service) List(ctx context.Context, filter Filter, after store.Cursor, limit int) (store.Page[order.Order], error) {
	query := filter.query()
	if filter.Email == "" || query.Index == byFlag || query.Index == byStep {
		query.After, query.Limit = after, limit
		return s.page(ctx, query, filter.sieve())
	}
	ranges, err := s.spelt(ctx, filter.Email, query, byEmail)
	if err != nil {
		return store.Page[order.Order]{}, err
	}
	return s.merge(ctx, ranges, filter.sieve(), after, limit)
}

// query walks the index that is likely to hold the fewest rows; each case overrides those before it.
func (f Filter) query() store.Query {
	query := store.Query{Index: byTime, Descending: true, Where: store.Period("placed_at", f.From, f.To)}
	narrow := func(index *store.Index, value string) {
		if value != "" {
			query.Index, query.Where = index, append(query.Where, store.TextIs(index.Columns[0], store.Equal, value))
		}
	}
	narrow(byStatus, string(f.Status))
	if f.awaitsDispatch() {
		narrow(byDispatch, string(f.Dispatch))
	}
	narrow(byCustomer, f.CustomerID)
	narrow(byReference, f.Reference)
	narrow(byStep, string(f.AtStep))
	if f.Attention {
		query.Index = byFlag
	}
	if f.Text != "" {
		query.Hint = mention(f.Text)
	} else if f.SKU != "" && !strings.ContainsFunc(f.SKU, mayBeEscaped) {
		query.Hint = &store.Mention{Columns: []string{"items"}, Text: `"` + f.SKU + `"`}
	}
	return query
}

// mayBeEscaped reports a character that stored JSON need not spell as itself.
func mayBeEscaped(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\<>&`, r) }

func (f Filter) awaitsDispatch() bool {
	return f.Dispatch == aftersale.Partial || f.Dispatch == aftersale.Blocked || (f.Dispatch == aftersale.None && f.Status == order.Fulfilled)
}

// sieve tests what no index can. It is nil if the query is the whole filter.
func (f Filter) sieve() func(store.Row) bool {
	needsOrder := f.SKU != "" || (f.Dispatch != "" && !f.awaitsDispatch())
	if !needsOrder && f.Email == "" && f.Text == "" {
		return nil
	}
	email, hasText := Orders.Position("email"), mention(f.Text).Test(Orders.Spec)
	return func(row store.Row) bool {
		if (f.Email != "" && !strings.EqualFold(row[email].Text, f.Email)) || !hasText(row) {
			return false
		}
		return !needsOrder || f.matches(row)
	}
}

// matches keeps a row that is damaged, so that the page reports it.
func (f Filter) matches(row store.Row) bool {
	decoded, err := Orders.Decode([]store.Row{row})
	if err != nil {
		return true
	}
	o, hasSKU := decoded[0], func(line purchase.Line) bool { return line.SKU == f.SKU }
	return (f.SKU == "" || slices.ContainsFunc(o.Items, hasSKU)) && (f.Dispatch == "" || o.Dispatch() == f.Dispatch)
}
