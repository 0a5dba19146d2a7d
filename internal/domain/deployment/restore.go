package deployment

import (
	"fmt"
	"strings"
	"time"
)

// Restored returns the record of a copy of the database. The copy has an id of its own, so that it is never mistaken
// for the original. It may run on any bus, and keeps the rest, such as the provider and the fraud rules.
func (r Record) Restored(at time.Time) Record {
	origin, _, _ := strings.Cut(r.ID, ".")
	r.ID = fmt.Sprintf("%s.%017d", origin, at.UnixMicro())
	r.New, r.Peers, r.Bus = false, nil, ""
	r.Restoring, r.RestoredAt, r.JoinedAt = false, at, at
	return r
}

// Supersedes reports that the first id is that of a restored copy, and the other that of its original or of an earlier copy.
func Supersedes(id, other string) bool {
	origin, restoredAt, _ := strings.Cut(id, ".")
	otherOrigin, otherRestoredAt, _ := strings.Cut(other, ".")
	return origin == otherOrigin && restoredAt > otherRestoredAt
}
