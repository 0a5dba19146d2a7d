package sales

import (
	"time"

	"ordersaga/internal/domain/sales"
)

// Interval is the length of the periods into which a report is split. The empty Interval does not split the report.
type Interval string

// The intervals into which a report can be split.
const (
	Hour  Interval = "hour"
	Day   Interval = "day"
	Month Interval = "month"
)

// quarterHour is the interval of a summary of revenue. No report offers it.
const quarterHour Interval = "quarter hour"

// Start returns the start of the hour, day or month that contains at, in the time zone of at.
func (i Interval) Start(at time.Time) time.Time {
	switch i {
	case quarterHour:
		return at.Truncate(sales.QuarterHour)
	case Hour:
		// When daylight saving time ends, the repeated hour is a separate interval. That holds even where clocks go back by 30 minutes.
		start := at.Add(-(sinceMidnight(at) % time.Hour))
		if changed, _ := at.ZoneBounds(); start.Before(changed) {
			return changed
		}
		return start
	case Day:
		year, month, day := at.Date()
		return StartOfDay(year, month, day, at.Location())
	case Month:
		year, month, _ := at.Date()
		return StartOfDay(year, month, 1, at.Location())
	}
	return time.Time{}
}

// StartOfDay returns the first instant of a date in a zone. It handles zones whose clocks change at midnight, where 00:00 may occur twice
// or not at all.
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

// sinceMidnight returns the wall-clock time of day as a duration. On a day when the clocks change, that is not the elapsed time.
func sinceMidnight(at time.Time) time.Duration {
	hour, minute, second := at.Clock()
	return time.Duration((hour*60+minute)*60+second)*time.Second + time.Duration(at.Nanosecond())
}
