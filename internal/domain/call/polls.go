package call

import "time"

const (
	// pollsPerSecond is the sustained rate of polls that find a step still pending, however many orders are waiting at that step.
	pollsPerSecond = 5
	// maxPolls is the size of the token bucket. It is enough for a few dozen waiting orders to be polled without delay.
	maxPolls = 100
	// pollsPerResult is how many tokens are given back when a poll finds its operation finished. An order needs fewer polls than that in its
	// first minute, so a step that finishes its work quickly never runs out of tokens.
	pollsPerResult = 10
)

// PollBudget is a token bucket for asking about pending operations. Growing intervals alone would not bound
// the cost: 100,000 orders that have each waited a minute would still be asked about 1,500 times a second.
// Its zero value is full.
type PollBudget struct {
	spent      int
	refilledAt time.Time
}

// Available returns how many polls may be made now. Tokens are refilled once a second, and not one by one, so that several polls are made
// together and share a database commit.
func (b *PollBudget) Available(now time.Time) int {
	if seconds := int(min(now.Sub(b.refilledAt), time.Hour) / time.Second); seconds > 0 {
		b.spent, b.refilledAt = max(0, b.spent-seconds*pollsPerSecond), now
	}
	return max(0, maxPolls-b.spent)
}

// Spend pays for one poll.
func (b *PollBudget) Spend() { b.spent++ }

// Reward gives tokens back for a poll that found its operation finished.
func (b *PollBudget) Reward() { b.spent = max(0, b.spent-pollsPerResult) }
