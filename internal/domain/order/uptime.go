package order

import (
	"slices"
	"time"
)

// maxOutages bounds the outages that an Uptime stores. Beyond that number, the two oldest are merged, including the uptime between them.
const maxOutages = 50

// Outage is a stretch of time in which no instance of the order service was at work.
type Outage struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

// Uptime is the clock by which deadlines run. It stands still while the order service is down, so a
// long stop or a restore from an old copy does not cancel the orders that were under way.
type Uptime struct {
	// LastBeat is when an instance last showed that it was at work.
	LastBeat time.Time
	// Outages are oldest first.
	Outages []Outage
}

// Beat records a heartbeat of the service. If the previous heartbeat is more than grace ago, the time beyond grace counts as an outage.
func (u *Uptime) Beat(now time.Time, grace time.Duration) {
	if from := u.LastBeat.Add(grace); from.Before(now) {
		u.Outages = append(u.Outages, Outage{From: from, To: now})
	}
	if len(u.Outages) > maxOutages {
		u.Outages[1].From, u.Outages = u.Outages[0].From, u.Outages[1:]
	}
	if now.After(u.LastBeat) {
		u.LastBeat = now
	}
}

// Cutoff returns the moment since which the service has been up for exactly the timeout, not counting outages. An order whose timeout
// started by that moment has expired. Cutoff returns the zero time if no order can have expired.
//
// An outage that is longer than the timeout restarts every order's timeout. The databases may have been restored from an old copy, and
// their orders must first catch up with what the providers have done since.
func (u *Uptime) Cutoff(timeout time.Duration) time.Time {
	end, left := u.LastBeat, timeout
	for _, outage := range slices.Backward(u.Outages) {
		up := end.Sub(outage.To)
		if up >= left {
			break
		}
		if outage.To.Sub(outage.From) > timeout {
			return time.Time{}
		}
		end, left = outage.From, left-up
	}
	return end.Add(-left)
}
