package reconcile

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"ordersaga/internal/domain/books"
)

const (
	// firstPeriod is how far back the first scheduled comparison looks.
	firstPeriod = 24 * time.Hour
	// longestLag is how far a scheduled comparison stays behind the present, so that a late webhook raises no alert.
	longestLag = 5 * time.Minute
)

// Schedule compares the journal with the provider's records at intervals, each time from where the last one ended.
type Schedule struct {
	Provider
	Every time.Duration
	Log   *slog.Logger
}

// RunIfDue does nothing if any instance has made a scheduled comparison within the interval. A failure goes into the verdict.
func (s Schedule) RunIfDue(ctx context.Context) error {
	now := s.Now()
	verdict, err := s.Payments.Verdict(ctx)
	if verdict = cmp.Or(verdict, new(books.Verdict)); err != nil || now.Sub(verdict.ScheduledAt) < s.Every {
		return err
	}
	checkpoint, to := cmp.Or(verdict.Checkpoint, now.Add(-firstPeriod)), now.Add(-min(s.Every/10, longestLag))
	report := books.NewReport()
	if _, err := s.Compare(ctx, checkpoint, to, report); err != nil {
		s.Log.Warn("the journal could not be compared with the provider's records", "error", err)
	} else {
		checkpoint = to
	}
	for _, violation := range report.Violations {
		s.Log.Error("the provider's records differ", "orderId", violation.OrderID, "rule", violation.Rule, "detail", violation.Detail)
	}
	return s.Payments.AmendVerdict(ctx, func(v *books.Verdict) { v.ScheduledAt, v.Checkpoint = now, checkpoint })
}
