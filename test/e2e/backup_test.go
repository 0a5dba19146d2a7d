package e2e

import (
	"net/http"
	"strings"
	"testing"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/ops/archive"
	"ordersaga/internal/service"
	"ordersaga/internal/store"
	"ordersaga/test/rig"
)

func TestEveryStoreIsBackedUpAndEveryDurableOneRestored(t *testing.T) {
	rig.EachIn(t, []message.Flow{message.Orchestration}, func(s *rig.Shop) {
		s.WithSteps("invoice").With("--steps=inventory,payment,invoice,shipping").Start()
		s.Stock("A", 10)
		id := s.Ends(s.Buy(rig.Basket("bob", "A")), "FULFILLED").OrderID
		s.Settled()
		read := func() (answers []string) {
			for _, path := range []string{"/orders/" + id, "/products/A", "/products/A/movements", "/stats", "/sales/revenue", "/audit-events"} {
				answer := s.HTTP("GET", path, "")
				s.Equal(path, answer.Status, "200")
				answers = append(answers, answer.Body)
			}
			return answers
		}
		before, file := read(), s.Backup()
		s.Main.Stop()
		if s.Platform.Store == "memory" {
			s.Platform = rig.Embedded
		}
		s.MoveTo(s.Platform)
		s.Restore(0, file)
		s.Start()
		s.Equal("the answers", strings.Join(read(), ""), strings.Join(before, ""))
		s.Regret(id)
		s.Ends(id, "CANCELLED REQUESTED")
		s.Settled()
		s.Effects(id, "[charge do-invoice book cancel undo-invoice refund]")
	}, stores...)
}

func TestABackupNeedsTheAdminTokenAndIsDescribed(t *testing.T) {
	s := alone(t)
	s.With("--api-token=shop", "--admin-token="+rig.AdminToken).Start()
	s.Equal("with the shop's token", s.HTTP("GET", "/backup", "", "Authorization", "Bearer shop").Status, "403")
	answer := s.HTTP(http.MethodGet, "/backup", "", "Authorization", "Bearer "+rig.AdminToken)
	s.Equal("its type", answer.Header.Get("Content-Type"), archive.MediaType)
	s.Must(archive.Verify(strings.NewReader(answer.Body)))
	s.Equal("it is described", strings.Contains(s.HTTP("GET", "/openapi.json", "").Body, archive.MediaType), "true")
}

// A restore numbers serial keys anew, and can clear only tables whose keys are text.
func TestEveryTableButTheOutboxHasAKeyThatARestoreKeeps(t *testing.T) {
	for _, schema := range service.Schemas {
		for _, table := range schema.Tables {
			if table != store.Outbox.Spec && table.Columns[0].Kind != store.KindText {
				t.Errorf("the key of %s.%s is not text", schema.Service, table.Name)
			}
		}
	}
}
