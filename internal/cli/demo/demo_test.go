package demo_test

import (
	"context"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"ordersaga/internal/api"
	"ordersaga/internal/api/client"
	"ordersaga/internal/cli/demo"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/service/orders"
	"ordersaga/test/testenv"
)

func TestTheDemoLeavesApprovalsAndDeadLettersForAVisitorAndStillSettles(t *testing.T) {
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	shop, err := demo.Open(t.Context(), "127.0.0.1:0", message.Orchestration, "immediate", slog.New(slog.DiscardHandler))
	must(err)
	defer func() { must(shop.Close()) }()
	server, err := client.New(shop.URL(), "")
	must(err)
	defer server.Close()
	visit, leave := context.WithCancel(t.Context())
	defer leave()
	traded := make(chan error, 1)
	go func() { traded <- demo.Trade(visit, server, message.Orchestration, 0, func(demo.Ending) {}) }()

	testenv.Eventually(t, func() error {
		waiting, err := server.Orders(t.Context(), orders.Filter{AtStep: "approval"}, api.Paging{Limit: 10})
		must(err)
		letters, err := server.DeadLetters(t.Context(), api.Paging{Limit: 10})
		if must(err); len(waiting.Items) < 3 || len(letters.Items) != 2 {
			return fmt.Errorf("%d approvals and %d dead letters wait", len(waiting.Items), len(letters.Items))
		}
		return nil
	})
	leave()
	<-traded // A request that the end has cut short is no fault.
	report, err := server.ReconcileSettled(t.Context(), time.Minute)
	if must(err); !report.Balanced || !report.Settled() {
		t.Errorf("the books: %+v", report)
	}
}
