package upgrade_test

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/cashier"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/orders"
	"ordersaga/internal/service/payment"
	"ordersaga/internal/store"
	"ordersaga/internal/store/memory"
	"ordersaga/internal/upgrade"
)

// storedOrder is one order as commit 87b1de0 stored it, in the middle of a run of its simulator or at the end of one.
// testdata/format2.json.gz has an order for each different history of a payment, refund or capture that 2,500 seeds gave.
// It is never made again.
type storedOrder struct {
	Name string
	// Rows has, by table, the cells that are not empty.
	Rows map[string][]map[string]store.Value
	// Calls spells each call that the payment service was waiting on.
	Calls []string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func storedOrders(t *testing.T) (stored []storedOrder) {
	file := must(os.Open("testdata/format2.json.gz"))
	defer file.Close()
	if err := json.NewDecoder(must(gzip.NewReader(file))).Decode(&stored); err != nil || len(stored) == 0 {
		t.Fatalf("read %d orders: %v", len(stored), err)
	}
	return stored
}

// upgraded stores the order's rows of some tables, and upgrades them.
func (s storedOrder) upgraded(t *testing.T, schema store.Schema, leftOut *store.Spec) store.Reader {
	database := memory.New(schema)
	var changes []store.Change
	for _, table := range schema.Tables {
		change := store.Change{Table: table}
		for _, cells := range s.Rows[table.Name] {
			row := make(store.Row, len(table.Columns))
			for i, column := range table.Columns {
				row[i] = cells[column.Name]
			}
			change.Inserts = append(change.Inserts, row)
		}
		if table != leftOut {
			changes = append(changes, change)
		}
	}
	must(0, database.Update(t.Context(), func(tx store.Tx) error { return tx.Write(t.Context(), changes) }))
	e := engine.New(engine.Config{Schema: schema, Store: database, Now: engine.Clock, Log: slog.New(slog.NewTextHandler(t.Output(), nil))})
	for range 2 { // The second run must find nothing to do.
		must(0, upgrade.Run(t.Context(), e))
	}
	return e.Reader()
}

// upgradedOrder upgrades the order service's rows, and returns the order with its saga, if it has one.
func (s storedOrder) upgradedOrder(t *testing.T) *order.Order {
	reader := s.upgraded(t, orders.Schema, nil)
	o := all(t, orders.Orders, reader)[0]
	if o.Flow == message.Orchestration {
		o.Saga = all(t, orders.Sagas, reader)[0]
	}
	return o
}

func all[R any](t *testing.T, table *store.Table[R], reader store.Reader) []*R {
	return must(table.Page(t.Context(), reader, store.Query{Limit: 1000})).Items
}

var paymentSchema = upgrade.WithRetiredTables(payment.Schema)

func TestCallsThatAreUnderWayKeepTheirKeysAndBodies(t *testing.T) {
	for _, stored := range storedOrders(t) {
		reader := stored.upgraded(t, paymentSchema, nil)
		row, calls := all(t, payment.Payments.Table, reader)[0], []string{}
		spell := func(r call.Request) {
			calls = append(calls, fmt.Sprint(r.Key, " ", r.Operation, " ", r.Amount, " ", r.PartID, " ", r.Reference, " ", r.Intent, " ", r.Checkpoint))
		}
		for _, c := range all(t, payment.Calls.Table, reader) {
			spell(row.CallFor(row.Ledger.Find(c.OperationID)))
		}
		// A recheck only reads, and sends no amount.
		withoutRecheckedAmount := cmpopts.AcyclicTransformer("recheck", func(c string) string {
			if strings.Contains(c, " recheck ") {
				return strings.Fields(c)[0] + " recheck"
			}
			return c
		})
		slices.Sort(calls)
		if diff := cmp.Diff(slices.Sorted(slices.Values(stored.Calls)), calls, cmpopts.EquateEmpty(), withoutRecheckedAmount); diff != "" {
			t.Errorf("%s: %s", stored.Name, diff)
		}
	}
}

func TestTheLedgerStandsForJustTheRowsThatTheJournalHas(t *testing.T) {
	byNumber := cmpopts.SortSlices(func(a, b *cashier.Transaction) bool { return a.Number < b.Number })
	for _, stored := range storedOrders(t) {
		kept := all(t, payment.Transactions, stored.upgraded(t, paymentSchema, nil))
		// Without its journal, the database is as format 1 would have left it, and the upgrade writes each row from the ledger.
		derived := all(t, payment.Transactions, stored.upgraded(t, paymentSchema, payment.Transactions.Spec))
		if diff := cmp.Diff(kept, derived, byNumber); diff != "" || len(kept) != len(stored.Rows["transactions"]) {
			t.Errorf("%s had %d rows, and has %d: %s", stored.Name, len(stored.Rows["transactions"]), len(kept), diff)
		}
	}
}

func TestTheOrderEndsWithThePaymentServicesLedger(t *testing.T) {
	for _, stored := range storedOrders(t) {
		ledger := all(t, payment.Payments.Table, stored.upgraded(t, paymentSchema, nil))[0].Ledger
		o := stored.upgradedOrder(t)
		for i := range ledger {
			o.Ledger.Merge(&ledger[i])
		}
		for i := range o.Ledger {
			switch op, told := &o.Ledger[i], ledger.Find(o.Ledger[i].ID()); {
			case op.Version == 0: // The order asks for it again.
			case told == nil || told.Moved() != op.Moved() || told.State() != op.State():
				t.Errorf("%s: the order has %+v, and the payment service %+v", stored.Name, op, told)
			}
		}
	}
}

func TestEveryOrderHasTheStatusThatFollowsFromItsRecords(t *testing.T) {
	for _, stored := range storedOrders(t) {
		if o := stored.upgradedOrder(t); !o.Consistent() {
			t.Errorf("%s is %s, and its ledger is %+v", stored.Name, o.Status, o.Ledger)
		}
	}
}

func TestACancelledOrderAsksForNoRefundOfMoneyThatWasNeverCaptured(t *testing.T) {
	// In this order a refund waited for the capture, and a cancellation then released the hold. The payment service skipped the capture.
	const name = "826-end o3"
	const skipped = `{"result":"undone","seq":3,"detail":"the order's cancellation releases the hold"},"skipped":true`
	for capture, report := range map[string]string{
		"skipped": skipped, "refused": `{"result":"undoRefused","seq":2}`, "unanswered": `{"result":"done"}`,
	} {
		fixtures := storedOrders(t) // Each case changes its own copy.
		stored := fixtures[slices.IndexFunc(fixtures, func(s storedOrder) bool { return s.Name == name })]
		cells := stored.Rows["orders"][0]
		before, after, found := strings.Cut(cells["after_sale"].Text, skipped)
		if !found {
			t.Fatalf("%s has no skipped capture", name)
		}
		cells["after_sale"] = store.Value{Text: before + report + after}
		o := stored.upgradedOrder(t)
		if !o.Consistent() || !o.Waives(&o.AfterSales[1]) || o.Balance().Refunded != 0 {
			t.Errorf("with a capture that is %s, the order is %s, and its ledger is %+v", capture, o.Status, o.Ledger)
		}
		told := all(t, payment.Payments.Table, stored.upgraded(t, paymentSchema, nil))[0].Ledger
		for i := range told {
			o.Ledger.Merge(&told[i])
		}
		if b := o.Balance(); !o.Consistent() || b.Paid != 0 || b.Refunded != 0 || b.Hold != 0 {
			t.Errorf("with a capture that was %s, the order has the balance %+v once the payment service has reported", capture, b)
		}
	}
}

func TestAnOrderWhoseCarrierIsAskedAgainToCancelBecomesCancelling(t *testing.T) {
	// In format 2, such an order was FULFILLED, and the carrier's refusal had a newer notice.
	refusal := regexp.MustCompile(`"shipping":\["undoRefused",2,.*?\]`)
	const askedAgain = `"shipping":["undoRefused",2,0,"ref",0,0,["StepStalled",1893456037182095,0,0,0,"shipping"],3]`
	// These orders also get a flag that only a note can keep, since the new status replaces the flag.
	charge := regexp.MustCompile(`"payment":\["done",1,.*?\]`)
	const refundedTwice, flag = `"payment":["done",1,0,"ref",0,0,["RefundRepeated",1893456037182095],3]`, "A refund may have been paid twice."
	tried := map[message.Flow]bool{}
	for _, stored := range storedOrders(t) {
		cells := stored.Rows["orders"][0]
		progress := cells["progress"].Text
		if cells["status"].Text != "FULFILLED" || !refusal.MatchString(progress) || !charge.MatchString(progress) {
			continue
		}
		cells["progress"] = store.Value{Text: charge.ReplaceAllString(refusal.ReplaceAllString(progress, askedAgain), refundedTwice)}
		cells["attention"], cells["flagged_at"] = store.Value{Text: flag}, cells["placed_at"]
		o := stored.upgradedOrder(t)
		tried[o.Flow] = true
		if o.Status != order.Cancelling || !o.Consistent() {
			t.Errorf("%s is %s, and its saga is %+v", stored.Name, o.Status, o.Saga)
		}
		if notes := o.Notes(); !strings.Contains(fmt.Sprint(notes), flag) {
			t.Errorf("%s has lost its flag, and its notes are %v", stored.Name, notes)
		}
	}
	if len(tried) != 2 {
		t.Errorf("only these flows were tried: %v", tried)
	}
}
