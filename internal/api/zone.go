package api

import (
	"strings"
	"time"
	_ "time/tzdata" // The host or container may have no zone files.

	"ordersaga/internal/domain/validate"
)

// Zone is the parameter that says where a report's days begin.
type Zone struct {
	Timezone string `query:"timezone" doc:"An IANA name, such as Europe/London. Intervals, and dates in from and to, follow it in place of UTC, so a day may have 23 or 25 hours."`
}

func (z Zone) location(faults *validate.Faults) *time.Location {
	// The plus sign of a name such as Etc/GMT+5 arrives as a space unless the caller escaped it.
	zone, err := time.LoadLocation(strings.ReplaceAll(z.Timezone, " ", "+"))
	if err != nil || z.Timezone == "Local" {
		faults.Add("query.timezone", "must be the IANA name of a time zone, such as Europe/London")
		return time.UTC
	}
	return zone
}
