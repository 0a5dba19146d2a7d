package reconcile

import (
	"context"
	"iter"

	"ordersaga/internal/domain/books"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/saga"
	figures "ordersaga/internal/domain/sales"
	"ordersaga/internal/engine"
	"ordersaga/internal/service"
	"ordersaga/internal/service/audit"
	"ordersaga/internal/service/inventory"
	"ordersaga/internal/service/notification"
	"ordersaga/internal/service/orders"
	"ordersaga/internal/service/payment"
	"ordersaga/internal/service/sales"
	"ordersaga/internal/service/shipping"
	"ordersaga/internal/service/step"
	"ordersaga/internal/store"
)

// sheet is one row, ready to go into its order's file.
type sheet struct {
	orderID string
	add     func(*books.File)
}

// source is one table, read in the order of order ids.
type source interface {
	all(ctx context.Context) iter.Seq2[sheet, error]
	// some returns the rows of the given orders, in any order.
	some(ctx context.Context, ids []string) ([]sheet, error)
}

// sources puts effects before their causes: an effect that is seen then has its cause seen too,
// which keeps down the orders that must be looked at twice.
func sources(set *service.Set) []source {
	stepID := func(r *step.Row) string { return r.OrderID }
	return []source{
		table[figures.Sale]{set.Sales.Engine, sales.Sales, plain, func(s *figures.Sale) string { return s.OrderID },
			func(f *books.File, s *figures.Sale) { f.Sale = s }},
		table[audit.Event]{set.Audit.Engine, audit.Events, composite, func(e *audit.Event) string { return e.Key },
			func(f *books.File, e *audit.Event) {
				f.Audit = append(f.Audit, books.Entry{OrderID: e.OrderID, Service: e.Service, Type: e.Type, Seq: e.Seq})
			}},
		table[notification.Notification]{set.Notification.Engine, notification.Notifications.Table, composite,
			func(n *notification.Notification) string { return n.Key },
			func(f *books.File, n *notification.Notification) { f.Notified = append(f.Notified, n.Type) }},
		table[step.Row]{set.Shipping.Engine, shipping.Shipments.Table, plain, stepID,
			func(f *books.File, r *step.Row) { f.Shipment = &r.Record }},
		table[step.Row]{set.Payment.Engine, payment.Payments.Table, plain, stepID,
			func(f *books.File, r *step.Row) { f.Payment, f.Charge = &r.Record, r.Amount }},
		table[step.Row]{set.Inventory.Engine, inventory.Reservations, plain, stepID,
			func(f *books.File, r *step.Row) { f.Reservation = &r.Record }},
		table[saga.Saga]{set.Orders.Engine, orders.Sagas, plain, func(s *saga.Saga) string { return s.OrderID },
			func(f *books.File, s *saga.Saga) { f.Saga = s }},
		table[order.Order]{set.Orders.Engine, orders.Orders, plain, func(o *order.Order) string { return o.ID },
			func(f *books.File, o *order.Order) { f.Order = o }},
	}
}

// keying is whether a table's key is an order's id, or only begins with one.
type keying bool

const plain, composite keying = false, true

type table[R any] struct {
	engine *engine.Engine
	rows   *store.Table[R]
	keying keying
	key    func(*R) string
	add    func(*books.File, *R)
}

func (t table[R]) sheet(row *R) sheet {
	return sheet{orderID: store.KeyHead(t.key(row)), add: func(f *books.File) { t.add(f, row) }}
}

func (t table[R]) all(ctx context.Context) iter.Seq2[sheet, error] {
	return func(yield func(sheet, error) bool) {
		for row, err := range t.rows.All(ctx, store.Reporting(t.engine.Store), store.Query{}) {
			if err != nil {
				yield(sheet{}, err)
			} else if !yield(t.sheet(row), nil) {
				return
			}
		}
	}
}

func (t table[R]) some(ctx context.Context, ids []string) (sheets []sheet, err error) {
	err = t.engine.Store.Report(ctx, func(reader store.Reader) error {
		if t.keying == plain {
			rows, err := t.rows.Find(ctx, reader, ids...)
			for _, row := range rows {
				sheets = append(sheets, t.sheet(row))
			}
			return err
		}
		for _, id := range ids {
			for row, err := range t.rows.All(ctx, reader, store.Query{Where: t.rows.Under(id)}) {
				if err != nil {
					return err
				}
				sheets = append(sheets, t.sheet(row))
			}
		}
		return nil
	})
	return sheets, err
}

// merge yields a file for each order id that any source has. It holds one page of each at a time.
func merge(ctx context.Context, sources []source, visit func(*books.File) error) error {
	type stream struct {
		next func() (sheet, error, bool)
		head sheet
		open bool
	}
	streams := make([]stream, len(sources))
	advance := func(s *stream) (err error) {
		s.head, err, s.open = s.next()
		return err
	}
	for i, from := range sources {
		next, stop := iter.Pull2(from.all(ctx))
		defer stop()
		streams[i].next = next
		if err := advance(&streams[i]); err != nil {
			return err
		}
	}
	for {
		var file *books.File
		for _, s := range streams {
			if s.open && (file == nil || s.head.orderID < file.OrderID) {
				file = &books.File{OrderID: s.head.orderID}
			}
		}
		if file == nil {
			return nil
		}
		for i := range streams {
			for s := &streams[i]; s.open && s.head.orderID == file.OrderID; {
				s.head.add(file)
				if err := advance(s); err != nil {
					return err
				}
			}
		}
		if err := visit(file); err != nil {
			return err
		}
	}
}

// gather reads files again, and returns them in the same order.
func gather(ctx context.Context, sources []source, earlier []*books.File) ([]*books.File, error) {
	ids, files, byID := make([]string, len(earlier)), make([]*books.File, len(earlier)), map[string]*books.File{}
	for i, file := range earlier {
		ids[i], files[i] = file.OrderID, &books.File{OrderID: file.OrderID}
		byID[file.OrderID] = files[i]
	}
	for _, from := range sources {
		sheets, err := from.some(ctx, ids)
		if err != nil {
			return nil, err
		}
		for _, s := range sheets {
			s.add(byID[s.orderID])
		}
	}
	return files, nil
}
