package faults

import (
	"testing"

	"ordersaga/internal/domain/message"
	"ordersaga/test/rig"
	"ordersaga/test/testenv"
)

func behindPgBouncer(s *rig.Shop, settings ...string) {
	s.With("--store=" + testenv.PgBouncer(s, s.Database, settings...))
}

func TestAllServicesWorkBehindPgBouncersDefaultPoolAlsoDuringABackupAndARestore(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		forRestores(s)
		if s.Flow == message.Orchestration { // A declared step adds a ninth database.
			s.WithSteps("licence").With("--plan=digital=payment,licence", "--steps=inventory,payment,shipping")
		}
		behindPgBouncer(s)
		s.Start()
		s.Stock("A", 1_000_000)
		reconciled := make(chan error, 1)
		go func() {
			_, err := s.ReconcileSettled(s.Context(), 0)
			reconciled <- err
		}()
		s.Rush(300, oneA)
		s.Must(<-reconciled)
		file, accepted := backUpUnderLoad(s, []*rig.Process{s.Main})
		s.Settled()
		s.Main.Stop()

		s.MoveTo(s.Platform)
		s.Database = testenv.PgBouncer(s, s.Database)
		s.With("--store=" + s.Database)
		s.Restore(0, file)
		resumes(s, accepted)
	}, rig.Platform{Store: "postgres"}, rig.Servers)
}

func TestAPoolThatIsTooSmallIsNamedAsTheLikelyCause(t *testing.T) {
	rig.EachIn(t, rig.Flows[:1], func(s *rig.Shop) {
		behindPgBouncer(s, "default_pool_size = 5")
		s.Launch(nil).Says("a pooler whose pool is too small")
	}, rig.Platform{Store: "postgres"})
}
