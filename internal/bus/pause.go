package bus

import "time"

// A commit or a request to a broker costs much the same whether it has one record or a hundred. So a busy loop pauses, and lets records
// gather. An order that comes alone never waits.
const (
	longestPause = 200 * time.Millisecond
	// A loop is busy if busyRecords come within longestPause.
	busyRecords = 20
	pauseFactor = 3
)

// Pacer works out how long a relay or a listener pauses after each round. No other loop pauses: a relay's pause already gathers the records
// for every service that reads them.
type Pacer struct {
	// Listens says that checkout does not wait for the loop. When it is busy it takes the longest pause, and leaves the processor to checkout.
	// A relay pauses for three times as long as its round took.
	Listens bool

	recent int
	since  time.Time
}

// Pause returns the pause after a round that has published or handled some records.
func (p *Pacer) Pause(records int, began, now time.Time) time.Duration {
	if began.Sub(p.since) >= longestPause {
		p.recent, p.since = 0, began
	}
	switch p.recent += records; {
	case p.recent < busyRecords || records == 0:
		return 0
	case p.Listens:
		return longestPause
	}
	return min(pauseFactor*now.Sub(began), longestPause)
}
