package faults

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/provider/providertest"
	"ordersaga/test/rig"
	"ordersaga/test/testenv"
)

var (
	onPostgres = rig.Platform{Store: "postgres"}
	asATrial   = []string{"--payment-provider=simulated", "--shipping-provider=simulated", "--webhook-url=none"}
)

// restoreForATrial returns the flag that names the folder.
func restoreForATrial(s *rig.Shop) string {
	s.Helper()
	trial := "--data=" + s.TempDir()
	s.Equal("the restore's exit code", rig.Run(s, "", "restore", s.Backup(), trial).Code, "0")
	return trial
}

func TestATrialThatInheritsTheLiveShopsStoreDoesNotJoinIt(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		open(s)
		trial := restoreForATrial(s)
		refusesToStart(s, slices.Concat(s.Flags, asATrial, []string{trial}), "orders.db holds the data of orders, which would go unused")
		// The refusal names the service whose heartbeat comes first, so each start changes only one provider.
		for _, flag := range asATrial {
			name, _, _ := strings.Cut(flag, "=")
			refusesToStart(s, append(slices.Clone(s.Flags), flag), "another instance is running", name+" http")
		}
		for _, id := range s.Rush(4, oneA) {
			s.Effects(s.Ends(id, "FULFILLED").OrderID, "[charge book]")
		}
		s.Settled()
	}, rig.Servers)
}

func TestAnInstanceThatWasFrozenStopsIfAnotherKindOfProviderHasStartedMeanwhile(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		frozen := open(s)
		s.Ends(s.Buy(oneA(1)), "FULFILLED")
		s.Settled()
		frozen.Signal(syscall.SIGSTOP)
		s.Launch(asATrial).Ready()
		frozen.Signal(syscall.SIGCONT)
		frozen.Says("another instance has started")
		s.Equal("the exit code", frozen.ExitCode(), "2")
	}, onPostgres)
}

func TestAShopThatHasMovedToPostgreSQLStartsBesideItsOldFolder(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		postgres := "--store=" + s.Database
		open(s.With("--store=sqlite"))
		file := s.Backup()
		s.Main.Stop()
		s.Restore(0, file)
		s.With(postgres).Start()
		s.Effects(s.Ends(s.Buy(oneA(1)), "FULFILLED").OrderID, "[charge book]")
	}, onPostgres)
}

func TestATrialCannotReachTheProvidersOfTheShopThatStillRuns(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		live := open(s)
		gate := s.Provider.Hold(call.Charge, providertest.BeforeActing)
		id := s.Buy(oneA(1))
		gate.Await(1)
		trial := restoreForATrial(s)
		gate.Open()
		s.Settled()
		refusesToStart(s, slices.Concat(s.Flags, []string{trial}), "restored copy of the shop that is running on "+s.Data)
		s.Launch(append([]string{trial}, asATrial...)).Ready().Stop()
		refusesToStart(s, slices.Concat(s.Flags, asATrial[:2], []string{trial}), "may not call real providers")
		refusesToStart(s, slices.Concat(s.Flags, []string{trial, "--store=memory"}), "would go unused")
		s.Equal("the charges sent", len(s.Provider.Calls(id, call.Charge)), "1")

		live.Stop()
		s.Launch([]string{trial, "--webhook-url=none"}).Ready()
	}, rig.Embedded)
}

func TestAnEmptyFolderIsRefusedWhileTheProviderHasTheShopsPayments(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		s.WithAllCapabilities()
		s.Provider.Plant(call.MovementCharge, "check-abc", 100) // `provider check` leaves such payments, and they are no shop's.
		open(s).Says(`"msg":"this is a new shop: no orders or products were found","database":"` + s.Data)
		id := s.Ends(s.Buy(oneA(1)), "FULFILLED").OrderID
		file := s.Backup()
		s.Main.Stop()
		good, err := os.ReadFile(file)
		s.Must(err)

		s.MoveTo(s.Platform)
		refusesToStart(s, s.Flags, "such as that of order "+id, s.Data, "--new-shop")
		plugIn := s.Provider.Unplug()
		unsure := s.Launch(nil).Ready()
		plugIn()
		unsure.Says("such as that of order " + id)
		s.Equal("the exit code once the provider is back", unsure.ExitCode(), "2")
		refusesToStart(s, s.Flags, "--new-shop")
		s.Effects(id, "[charge book]")

		s.Launch([]string{"--new-shop"}).Ready().Stop()
		s.Start()
		s.Equal("the backup is refused", strings.Contains(s.CLI(2, "backup", file).Err, "is a backup of another deployment"), "true")
		kept, err := os.ReadFile(file)
		s.Must(err)
		s.Equal("the good backup is kept", slices.Equal(kept, good), "true")
		s.Main.Stop()

		s.MoveTo(s.Platform)
		s.Restore(0, file)
		s.Start()
		s.CLI(0, "backup", file)
	}, rig.Embedded)
}

func TestAnEmptyFolderIsRefusedWhileStripeHasTheShopsPayments(t *testing.T) {
	onStripe(t, func(s stripeShop) {
		id := s.fulfilled("pm_card")
		refusesToStart(s.Shop, append(slices.Clone(s.Flags), "--data="+s.TempDir()), "such as that of order "+id)
		s.ledger(id, "[succeeded 250 usd]")
	})
}

// copyOf copies a service's database as it is now, and returns the function that puts the copy in its place.
func copyOf(s *rig.Shop, service string) (putBack func()) {
	s.Helper()
	if s.Database != "" {
		forEachTable := func(statement string) {
			testenv.SQL(s, s.Database, `DO $$ DECLARE t text; BEGIN
				FOR t IN SELECT tablename FROM pg_tables WHERE schemaname = '`+service+`' LOOP
					EXECUTE format('`+strings.ReplaceAll(statement, "SERVICE", service)+`', t);
				END LOOP; END $$`)
		}
		forEachTable("CREATE TABLE public.SERVICE_%1$s AS TABLE SERVICE.%1$s")
		return func() {
			forEachTable("TRUNCATE SERVICE.%1$s; INSERT INTO SERVICE.%1$s OVERRIDING SYSTEM VALUE TABLE public.SERVICE_%1$s")
		}
	}
	copied, file := filepath.Join(s.TempDir(), "copy.db"), filepath.Join(s.Data, service+".db")
	s.Tamper(service, "VACUUM INTO '"+copied+"'")
	return func() {
		s.Must(os.RemoveAll(file + "-wal"))
		s.Must(os.Rename(copied, file))
	}
}

func TestAnOlderCopyOfOneDatabaseRefusesTheStart(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		open(s)
		putInventoryBack := copyOf(s, "inventory")
		id := s.Ends(s.Buy(oneA(1)), "FULFILLED").OrderID
		s.Main.Stop()
		putInventoryBack()
		for range 2 {
			refusesToStart(s, s.Flags, "the inventory database", "is an older copy", "--adopt-store inventory")
		}
		s.Effects(id, "[charge book]")
		s.Launch([]string{"--adopt-store=inventory"}).Ready().Kill()
		s.Start()
	}, rig.Embedded, onPostgres)
}

func TestAnOlderCopyIsRefusedAfterAKillTooAndTheCurrentOneNever(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		open(s)
		putOrdersBack := copyOf(s, "orders")
		copiedAt := s.Query("orders", "SELECT coalesce(watermark, 0) / 1e6 FROM deployment")
		for range 3 {
			s.Rush(5, oneA)
			s.Main.Kill()
			s.Start()
		}
		s.Ends(s.Buy(oneA(1)), "FULFILLED")
		s.Settled()
		s.Until("payment has witnessed a later change of orders", func() any {
			return s.Query("payment", "SELECT unixepoch(peer_watermarks ->> 'orders', 'subsec') - 0.01 > "+copiedAt+" FROM deployment")
		}, "1")
		s.Main.Kill()
		putOrdersBack()
		refusesToStart(s, s.Flags, "the orders database", "is an older copy")
	}, rig.Embedded)
}

func TestAServiceOnItsOwnLearnsFromKafkaThatItsDatabaseIsAnOlderCopy(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		open(s)
		putPaymentBack := copyOf(s, "payment")
		id := s.Ends(s.Buy(oneA(1)), "FULFILLED").OrderID
		s.Settled()
		s.Main.Stop()
		putPaymentBack()
		refusesToStart(s, append(slices.Clone(s.Flags), "payment"), "this is an older copy")
		s.Effects(id, "[charge book]")
	}, rig.Servers)
}

func TestOrdersWhoseMessagesStayBehindOnTheOldTopicsFinishOnTheNewBus(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		open(s).Stop()
		s.Use(s.Launch([]string{"orders"}).Ready())
		id := s.Buy(oneA(1))
		s.Until("the order is on Kafka", func() any { return len(s.Topics().Read(message.Orders)) }, "1")
		s.Main.Stop()
		s.Flags = without(s, "--brokers")
		s.Start().Says("last ran on another bus")
		s.Effects(s.Ends(id, "FULFILLED").OrderID, "[charge book]")
		s.Settled()
	}, rig.Servers)
}

func TestNotificationsOutlastAStartWithoutTheWebhookUntilTheyAreDiscarded(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		undelivered := func(want string) { s.Until("undelivered", metric(s, "ordersaga_undelivered_notifications"), want) }
		s.Provider.Always(call.NotifyFulfilled, providertest.Fail)
		open(s)
		before := s.Buy(oneA(1))
		s.Until("a delivery has failed", func() any { return len(s.Provider.Calls(before, call.NotifyFulfilled)) > 0 }, "true")
		s.Main.Stop()
		s.Provider.Always(call.NotifyFulfilled, providertest.Accept)

		s.Use(s.Launch([]string{"--webhook-url=none"}).Ready())
		s.Ends(s.Buy(oneA(2)), "FULFILLED")
		undelivered("2")
		s.Main.Stop()
		s.Start()
		s.Settled() // The provider's ledger must have the notification of each order.
		s.Main.Stop()

		s.Launch([]string{"--webhook-url=discard"}).Ready().Stop()
		s.Flags = without(s, "--webhook-url")
		s.Start()
		s.Ends(s.Buy(oneA(3)), "FULFILLED")
		s.Main.Says("Notification sent")
		undelivered("0")
	}, rig.Embedded)
}
