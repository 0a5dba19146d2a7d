package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"ordersaga/internal/domain/books"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/purchase"
	"ordersaga/test/rig"
)

func TestReconciliationNamesEachPlantedError(t *testing.T) {
	// Each error has an order of its own, whose id stands for ? here.
	planted := []struct{ service, sql, rule string }{
		{"orders", "DELETE FROM orders WHERE order_id = ?", "orphaned-payment"},
		{"orders", "UPDATE orders SET total_minor = 1 WHERE order_id = ?", "wrong-amount"},
		{"orders", "UPDATE orders SET status = 'CANCELLED' WHERE order_id = ?", "wrong-status"},
		{"payment", "DELETE FROM payments WHERE order_id = ?", "missing-payment"},
		{"payment", "UPDATE payments SET state = 'UNDONE' WHERE order_id = ?", "shipped-unpaid"},
		// These two cancel out in the totals.
		{"payment", "UPDATE payments SET amount_minor = amount_minor + 100 WHERE order_id = ?", "wrong-amount"},
		{"payment", "UPDATE payments SET amount_minor = amount_minor - 100 WHERE order_id = ?", "wrong-amount"},
		{"inventory", "DELETE FROM reservations WHERE order_id = ?", "missing-reservation"},
		{"shipping", "DELETE FROM shipments WHERE order_id = ?", "missing-shipment"},
		{"notification", "DELETE FROM notifications WHERE order_id = ?", "missing-notification"},
		{"audit", "DELETE FROM audit_events WHERE order_id = ? AND type = 'PaymentApproved'", "missing-audit-record"},
		{"audit", "UPDATE audit_events SET type = 'PaymentRefunded' WHERE order_id = ? AND type = 'PaymentApproved'", "orphaned-audit-record"},
		{"payment", "UPDATE payments SET order_id = 'stray payment' WHERE order_id = ?", "missing-payment"},
		{"inventory", "UPDATE reservations SET order_id = 'stray reservation' WHERE order_id = ?", "missing-reservation"},
		{"shipping", "UPDATE shipments SET order_id = 'stray shipment' WHERE order_id = ?", "missing-shipment"},
	}
	rig.Each(t, func(s *rig.Shop) {
		s.Start()
		s.Stock("A", 100)
		s.Stock("B", 100)
		ids := s.Rush(len(planted)+5, func(int) purchase.Draft { return rig.Basket("bob", "A") })
		s.Settled()
		want := []string{"stray payment orphaned-payment", "stray reservation orphaned-reservation", "stray shipment orphaned-shipment", "B stock-not-conserved"}
		s.Tamper("inventory", "UPDATE products SET available = available + 1 WHERE sku = 'B'")
		for i, e := range planted {
			s.Tamper(e.service, strings.Replace(e.sql, "?", "'"+ids[i]+"'", 1))
			want = append(want, ids[i]+" "+e.rule)
		}

		report, err := s.Reconcile(s.Context())
		s.Must(err)
		for _, named := range want {
			if !slices.ContainsFunc(report.Violations, func(v books.Violation) bool { return v.OrderID+v.SKU+" "+v.Rule == named }) {
				s.Errorf("%s is not among %v", named, report.Violations)
			}
		}
		for _, violation := range report.Violations {
			s.Equal("a sound order is accused: "+fmt.Sprint(violation), slices.Contains(ids[len(planted):], violation.OrderID), "false")
		}
		s.Equal("the verdict", strings.Contains(s.CLI(1, "reconcile").Out, "NOT BALANCED"), "true")
	}, rig.Embedded, rig.Platform{Store: "postgres"})
}

func TestBooksThatCannotBeReadAreNeverCalledBalanced(t *testing.T) {
	t.Parallel()
	s := rig.New(t, rig.Embedded, message.Choreography)
	s.Start()
	s.Tamper("payment", "ALTER TABLE payments RENAME TO gone")
	s.Equal("the status", s.HTTP("GET", "/reconciliation", "").Status, "503")
	s.CLI(2, "reconcile")
}
