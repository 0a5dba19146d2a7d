package reconcile

import (
	"context"
	"log/slog"
	"time"

	"ordersaga/internal/domain/books"
)

const (
	// firstPeriod is how far back the first scheduled comparison looks.
	firstPeriod = 24 * time.Hour
	// longestReminder is how long a difference that nobody has mended stays in the verdict. Some cannot be mended.
	longestReminder = 7 * 24 * time.Hour
	// longestLag is how far a scheduled comparison stays behind the present, so that a late webhook raises no alert.
	longestLag = 5 * time.Minute
)

// Schedule compares the journal with the provider's records at intervals, each time from where the last one ended.
type Schedule struct {
	Provider
	Every time.Duration
	Log   *slog.Logger
}

// RunIfDue does nothing if any instance has compared within the interval. A failure goes into the verdict.
func (s Schedule) RunIfDue(ctx context.Context) error {
	now := s.Now()
	verdict, err := s.Payments.Verdict(ctx)
	switch {
	case err != nil:
		return err
	case verdict == nil:
		verdict = &books.Verdict{Checkpoint: now.Add(-firstPeriod), Violations: []books.Violation{}}
	case now.Sub(verdict.AttemptedAt) < s.Every:
		return nil
	}
	report, to := books.NewReport(), now.Add(-min(s.Every/10, longestLag))
	earliest, err := s.Compare(ctx, verdict.Checkpoint, to, report)
	if verdict.AttemptedAt = now; err != nil {
		s.Log.Warn("the journal could not be compared with the provider's records", "error", err)
		verdict.Failure = err.Error()
		return s.Payments.KeepVerdict(ctx, *verdict)
	}
	for _, violation := range report.Violations {
		s.Log.Error("the provider's records differ", "orderId", violation.OrderID, "rule", violation.Rule, "detail", violation.Detail)
	}
	checkpoint := to
	if !report.Balanced { // The next comparison looks at the differences again.
		checkpoint = to.Add(-min(to.Sub(earliest), longestReminder))
	}
	return s.Payments.KeepVerdict(ctx, books.Verdict{
		Comparison: *report.Provider, Violations: report.Violations, Unlisted: report.Unlisted,
		CheckedAt: now, AttemptedAt: now, Checkpoint: checkpoint,
	})
}
