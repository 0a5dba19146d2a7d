package bus

import "time"

const (
	// BusyBatch is how many records or calls at once show that a service is under load. An order that comes alone never waits.
	BusyBatch    = 20
	pauseFactor  = 3
	longestPause = 250 * time.Millisecond
)

// Pause is how long to let records gather after a round that published or handled some, and left none waiting.
// A broker's work goes by the request more than by the record. So the slower a round, the fewer there should be,
// whether it is slow from load or from distance.
func Pause(records int, took time.Duration) time.Duration {
	if records < BusyBatch {
		return 0
	}
	return min(pauseFactor*took, longestPause)
}
