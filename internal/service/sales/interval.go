package sales

import "time"

// Interval splits a report's period. The empty one leaves it whole.
type Interval string

// The intervals.
const (
	Hour  Interval = "hour"
	Day   Interval = "day"
	Month Interval = "month"
)

// Start returns where the interval that holds an instant begins, by the clocks of the instant's location.
func (i Interval) Start(at time.Time) time.Time {
	switch year, month, day := at.Date(); i {
	case Hour:
		// The hour that the clocks repeat is an interval of its own, also where they go back by only half an hour.
		start := at.Add(-(sinceMidnight(at) % time.Hour))
		if changed, _ := at.ZoneBounds(); start.Before(changed) {
			return changed
		}
		return start
	case Day:
		return StartOfDay(year, month, day, at.Location())
	case Month:
		return StartOfDay(year, month, 1, at.Location())
	}
	return time.Time{}
}

// StartOfDay is the first instant of a date. Where the clocks change at midnight, 00:00 may come twice or not at all.
func StartOfDay(year int, month time.Month, day int, zone *time.Location) time.Time {
	midnight, dayBefore := time.Date(year, month, day, 0, 0, 0, 0, zone), time.Date(year, month, day-1, 0, 0, 0, 0, time.UTC)
	if skipped := midnight.Day() == dayBefore.Day(); skipped {
		_, changed := midnight.ZoneBounds()
		return changed
	}
	if earlier := midnight.Add(-time.Nanosecond); earlier.Day() == day {
		return earlier.Add(-sinceMidnight(earlier))
	}
	return midnight
}

// sinceMidnight is what the clock shows.
func sinceMidnight(at time.Time) time.Duration {
	hour, minute, second := at.Clock()
	return time.Duration((hour*60+minute)*60+second)*time.Second + time.Duration(at.Nanosecond())
}
