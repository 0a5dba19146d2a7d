package api

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"ordersaga/internal/ops/archive"
	"ordersaga/internal/ops/backup"
)

// backupStallTimeout ends a backup whose caller has stopped reading, since its snapshots make the databases grow.
const backupStallTimeout = time.Minute

func (s *Server) backupRoute() {
	r := report("get-backup", "/backup", "backup", "One archive of all services, as they were at one moment")
	r.slow = true
	handle(s, r, func(ctx context.Context, _ *struct{}) (*huma.StreamResponse, error) {
		moment, err := s.Backups.Take(ctx)
		if errors.Is(err, backup.ErrBusy) {
			return nil, newProblem(http.StatusConflict, err.Error())
		} else if err != nil {
			return nil, unavailable("no backup was taken: " + err.Error())
		}
		return &huma.StreamResponse{Body: func(exchange huma.Context) {
			defer moment.Close()
			_, w := humago.Unwrap(exchange)
			s.sendBackup(ctx, w, moment)
		}}, nil
	})
	responses := s.huma.OpenAPI().Paths[r.path].Get.Responses
	responses["200"] = &huma.Response{
		Description: "The archive, for `ordersaga restore`. If the backup fails during the download, the connection is cut.",
		Content:     map[string]*huma.MediaType{archive.MediaType: {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}},
	}
}

func (s *Server) sendBackup(ctx context.Context, w http.ResponseWriter, moment *backup.Moment) {
	takenAt := moment.Manifest.TakenAt
	w.Header().Set("Content-Type", archive.MediaType)
	w.Header().Set("Content-Disposition", `attachment; filename="ordersaga-`+takenAt.Format("20060102T150405Z")+`.backup"`)
	w.Header().Set("Cache-Control", "no-store")
	if err := moment.Write(ctx, stallGuard{w}); err != nil {
		s.Log.ErrorContext(ctx, "a backup was cut short", "error", err)
		panic(http.ErrAbortHandler) // The status has been sent, so only a broken connection can tell the caller.
	}
	s.Log.InfoContext(ctx, "a backup was sent", "takenAt", takenAt, "rows", moment.Manifest.Rows(), "heldMs", moment.Held.Milliseconds())
}

// stallGuard gives each write a deadline of its own.
type stallGuard struct{ w http.ResponseWriter }

func (g stallGuard) Write(data []byte) (int, error) {
	_ = http.NewResponseController(g.w).SetWriteDeadline(time.Now().Add(backupStallTimeout)) // Without deadlines it merely waits.
	return g.w.Write(data)
}
