package faults

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/provider/providertest"
	"ordersaga/test/rig"
	"ordersaga/test/testenv"
)

// without returns the shop's flags less those with a prefix.
func without(s *rig.Shop, prefix string) []string {
	return slices.DeleteFunc(slices.Clone(s.Flags), func(flag string) bool { return strings.HasPrefix(flag, prefix) })
}

// refusesToStart launches a process with exactly these flags, which must end with the words.
func refusesToStart(s *rig.Shop, flags []string, words ...string) {
	s.Helper()
	usual := s.Flags
	s.Flags = flags
	p := s.Launch(nil)
	s.Flags = usual
	for _, text := range words {
		p.Says(text)
	}
	s.Equal("the exit code", p.ExitCode(), "2")
}

// fulfilledAndStopped returns the id of the one order of a shop that is not running.
func fulfilledAndStopped(s *rig.Shop) string {
	s.Helper()
	open(s)
	id := s.Ends(s.Buy(oneA(1)), "FULFILLED").OrderID
	s.Settled()
	s.Main.Stop()
	return id
}

func lose(s *rig.Shop, service string) {
	s.Helper()
	if s.Database != "" {
		testenv.SQL(s, s.Database, "DROP SCHEMA "+service+" CASCADE")
	} else {
		s.Must(os.Remove(filepath.Join(s.Data, service+".db")))
	}
}

var oneFlow = rig.Flows[:1]

func TestAForgottenProviderFlagRefusesTheStart(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		refusesToStart(s, append(without(s, "--payment-provider"), "--stripe-secret-key=sk_test_1"), "--payment-provider stripe")
		genuine := fulfilledAndStopped(s)
		for _, flag := range []string{"--payment-provider", "--shipping-provider", "--webhook-url"} {
			refusesToStart(s, without(s, flag), flag+" is not given")
		}
		s.Simulated().Start()
		pretended := s.Ends(s.Buy(oneA(2)), "FULFILLED")
		s.Equal("the simulated steps", []any{s.Ends(genuine, "FULFILLED").Simulated, pretended.Simulated}, "[[] [payment shipping]]")
		s.Effects(pretended.OrderID, "[]")
	}, everywhere...)
}

func TestAMissingDatabaseRefusesTheStart(t *testing.T) {
	t.Parallel()
	for _, service := range []string{"orders", "payment", "sales"} {
		t.Run(service, func(t *testing.T) {
			rig.EachIn(t, oneFlow, func(s *rig.Shop) {
				id := fulfilledAndStopped(s)
				lose(s, service)
				for range 2 { // The first refusal leaves an empty database behind.
					refusesToStart(s, s.Flags, "the "+service+" database", "was missing", "--adopt-store "+service)
				}
				s.Effects(id, "[charge book]")
			}, everywhere...)
		})
	}
}

func TestAServiceOnItsOwnLearnsFromKafkaThatItsDatabaseIsLost(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		fulfilledAndStopped(s)
		lose(s, "payment")
		refusesToStart(s, append(slices.Clone(s.Flags), "payment"), "belongs to another database")
		s.Launch([]string{"payment", "--adopt-store=payment"}).Ready()
	}, rig.Servers)
}

func TestAStepThatHasLostAnOrderNeverActsOnItAnew(t *testing.T) {
	byHand := map[string]order.Resolution{"payment": "refunded", "shipping": "shipment-cancelled"}
	t.Parallel()
	for _, service := range []string{"inventory", "payment", "shipping"} {
		t.Run(service, func(t *testing.T) {
			rig.Each(t, func(s *rig.Shop) {
				id := fulfilledAndStopped(s)
				lose(s, service)
				s.Use(s.Launch([]string{"--adopt-store=" + service}).Ready())
				s.Stock("A", 5)
				s.CLI(0, "orders", "retry", id)
				s.Equal("the books", strings.Contains(s.CLI(1, "reconcile").Out, "missing-"), "true")
				s.Regret(id)
				if word, needed := byHand[service]; needed {
					s.Flagged(id, "its database has no record of it")
					s.Equal("refunded by the provider", s.Provider.Had(id, call.Refund), "false")
					resolve(s, word, id)
				}
				s.Equal("the status", unflagged(s, id).Status, "CANCELLED")
				s.Equal("charges and bookings sent", len(s.Provider.Calls(id, call.Charge))+len(s.Provider.Calls(id, call.Book)), "2")
				s.Effects(id, map[string]string{
					"inventory": "[charge book cancel refund]", "payment": "[charge book cancel]", "shipping": "[charge book refund]",
				}[service])
				s.Equal("stock", s.Available("A"), map[bool]string{true: "5", false: "6"}[service == "inventory"])
			}, rig.Embedded)
		})
	}
}

func TestAnAdoptedDatabaseKeepsTheKindOfProviderAndSparesOldOrdersTheFraudRule(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		open(s)
		old := s.Rush(3, func(int) purchase.Draft { return rig.Basket("bob", "A") })
		s.Settled()
		s.Main.Stop()
		refusesToStart(s, append(without(s, "--payment-provider"), "--adopt-store=payment"), "--payment-provider is not given")
		lose(s, "fraud")
		s.With("--adopt-store=fraud", "--fraud-max-orders=2", "--fraud-window=1h").Start()
		s.CLI(0, append([]string{"orders", "retry"}, old...)...)
		s.Equal("paid", s.Settled().Payments.Paid, "3")
	}, rig.Embedded)
}

func TestAnotherShopsFileRefusesTheStart(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		other := rig.New(s.T, rig.Embedded, s.Flow)
		fulfilledAndStopped(s)
		fulfilledAndStopped(other)
		s.Must(os.Rename(filepath.Join(other.Data, "shipping.db"), filepath.Join(s.Data, "shipping.db")))
		refusesToStart(s, s.Flags, "shipping.db) is not the one")
	}, rig.Embedded)
}

func TestAnEmptyPostgreSQLBesideTheShopsFolderRefusesTheStart(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		onPostgres := slices.Clone(s.Flags)
		id := fulfilledAndStopped(s.With("--store=sqlite"))
		for range 2 {
			refusesToStart(s, onPostgres, "orders.db holds the data of orders")
		}
		s.Start()
		s.Effects(s.Ends(id, "FULFILLED").OrderID, "[charge book]")
	}, rig.Platform{Store: "postgres"})
}

func TestTwoStoresCannotShareBrokersAndPrefix(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		open(s)
		s.Ends(s.Buy(oneA(1)), "FULFILLED")
		refusesToStart(s, append(slices.Clone(s.Flags), "--store=sqlite"), "belongs to another database", s.Prefix)
		s.Effects(s.Ends(s.Buy(oneA(2)), "FULFILLED").OrderID, "[charge book]")
		s.Settled()
	}, rig.Servers)
}

func TestANewFraudRuleLeavesOldOrdersAlone(t *testing.T) {
	t.Parallel()
	for name, before := range map[string]string{"turned on": "--fraud-max-orders=0", "tightened": "--fraud-max-orders=50"} {
		t.Run(name, func(t *testing.T) {
			rig.Each(t, func(s *rig.Shop) {
				bobs := func(int) purchase.Draft { return rig.Basket("bob", "A") }
				open(s.With(before, "--fraud-window=1h"))
				old := s.Rush(4, bobs)
				s.Settled()
				s.Main.Stop()
				if s.Platform.Kafka {
					s.Topics().Rewind()
				}
				s.With("--fraud-max-orders=3").Start()
				s.CLI(0, append([]string{"orders", "retry"}, old...)...)
				for _, id := range s.Rush(3, bobs) {
					s.Ends(id, "CANCELLED FRAUD")
				}
				s.Equal("paid", s.Settled().Payments.Paid, "4")
			}, everywhere...)
		})
	}
}

func TestCheckoutGoesOnWhileAListenersDatabaseIsLocked(t *testing.T) {
	t.Parallel()
	for _, service := range []string{"sales", "audit"} {
		t.Run(service, func(t *testing.T) {
			rig.EachIn(t, oneFlow, func(s *rig.Shop) {
				open(s)
				unlock := s.Lock(service)
				for n := range 3 {
					s.Effects(s.Ends(s.Buy(oneA(n)), "FULFILLED").OrderID, "[charge book]")
				}
				s.Until("the others' positions are stored", func() any {
					return s.Query("orders", "SELECT count(*) > 0 FROM outbox_positions")
				}, "1")
				s.Equal("readiness", s.HTTP("GET", "/ready", "").Status, "200")
				s.Main.Kill()
				unlock()
				s.Start()
				s.Equal("paid", s.Settled().Payments.Paid, "3")
				revenue, err := s.Revenue(s.Context(), nil)
				s.Must(err)
				s.Equal("sales", revenue[0].Revenue, "7.50")
			}, rig.Embedded)
		})
	}
}

func TestAProcessStopsOnceANewerReleaseHasMigratedItsDatabase(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		open(s)
		s.Tamper("payment", "INSERT INTO schema_migrations VALUES (999)")
		_, _ = s.Place(s.Context(), "", oneA(1)) // The process may stop before it answers.
		s.Main.Says("stopping payment")
		s.Main.Says("written by a newer release")
		s.Equal("the exit code", s.Main.ExitCode(), "2")
		s.Equal("calls", s.Provider.Requests(), "0")
	}, everywhere...)
}

func TestARecordFromANewerReleaseIsNeverDroppedInSilence(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		open(s)
		const event = `{"orderId":"o","seq":1,"flow":"choreography","time":"2030-01-01T00:00:00Z",`
		s.Topics().Write(message.PaymentEvents, "o", event+`"type":"PaymentDisputed"}`)
		s.Equal("it is kept", strings.Contains(deadLetters(s, 1)[0].Reason, "not known to this release"), "true")
		s.Until("the other readers count it", metric(s, `ordersaga_records_skipped_total{service="audit"}`), "1")
		s.Main.Says("a record could not be read")

		s.Topics().Write(message.PaymentEvents, "o", event+`"type":"PaymentFailed","reason":"PAYMENT_DECLINED","format":99}`)
		s.Main.Says("so upgrade this instance")
		s.Until("readiness", func() any { return s.HTTP("GET", "/ready", "").Status }, "503")
		s.Equal("the record is held", metric(s, `ordersaga_consumer_lag{service="orders"}`)() != "0", "true")
	}, rig.Servers)
}

func TestSecretsCanDifferAndRotateAndAShortOneDrawsAWarning(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		const short, other = "whsec_eA==", "whsec_YSBzZWNyZXQgdGhhdCBubyBwcm92aWRlciBrbm93cw=="
		open(s.With("--signing-secret="+other, "--payment-signing-secret="+providertest.Secret,
			"--shipping-signing-secret="+other+","+providertest.Secret, "--webhook-signing-secret="+providertest.Secret+","+short))
		s.Effects(s.Ends(s.Buy(oneA(1)), "FULFILLED").OrderID, "[charge book]")
		s.Settled() // The provider fails the test on any call that its secret does not verify.
		s.Equal("warnings", strings.Count(s.Main.Log(), "short enough to be guessed"), "1")
		s.Main.Says("ORDERSAGA_WEBHOOK_SIGNING_SECRET")
	}, rig.Embedded)
}
