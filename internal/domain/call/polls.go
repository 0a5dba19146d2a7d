package call

import "time"

const (
	// pollsPerSecond is how often a step is asked in vain, however many orders wait at it.
	pollsPerSecond = 5
	// maxPolls lets a few dozen waiting orders keep to their own schedules.
	maxPolls = 100
	// pollsPerResult is what a poll earns by finding a result. It is more than the polls that an order needs
	// in its first minute, so a step that finishes its work soon is never held back.
	pollsPerResult = 10
)

// PollBudget is a token bucket for asking about pending operations. Growing intervals alone would not bound
// the cost: 100,000 orders that have each waited a minute would still be asked about 1,500 times a second.
// Its zero value is full.
type PollBudget struct {
	spent      int
	refilledAt time.Time
}

// Available returns how many polls may be made now. Tokens come back a whole second's worth at a time,
// so that the polls which they pay for share their commits.
func (b *PollBudget) Available(now time.Time) int {
	if seconds := int(min(now.Sub(b.refilledAt), time.Hour) / time.Second); seconds > 0 {
		b.spent, b.refilledAt = max(0, b.spent-seconds*pollsPerSecond), now
	}
	return max(0, maxPolls-b.spent)
}

// Spend pays for one poll.
func (b *PollBudget) Spend() { b.spent++ }

// Reward notes a poll that found its operation finished.
func (b *PollBudget) Reward() { b.spent = max(0, b.spent-pollsPerResult) }
