package deployment

import (
	"fmt"
	"strings"
	"time"
)

// Restored returns the record of a copy of the database. The copy has an id of its own, so that it is never mistaken
// for the original. It may run on any bus, and keeps the rest, such as the provider and the fraud rules.
func (r Record) Restored(at time.Time) Record {
	r.ID = fmt.Sprintf("%s.%017d", Origin(r.ID), at.UnixMicro())
	r.New, r.Peers, r.Bus = false, nil, ""
	r.Restoring, r.RestoredAt, r.JoinedAt = false, at, at
	r.PeerWatermarks, r.Heartbeat, r.Folder, r.OriginalFolder = nil, time.Time{}, "", r.Folder
	return r
}

// Origin returns the part of an id that a database shares with all of its restored copies.
func Origin(id string) string {
	origin, _, _ := strings.Cut(id, ".")
	return origin
}

// Supersedes reports that the first id is that of a restored copy, and the other that of its original or of an earlier copy.
func Supersedes(id, other string) bool {
	origin, restoredAt, _ := strings.Cut(id, ".")
	otherOrigin, otherRestoredAt, _ := strings.Cut(other, ".")
	return origin == otherOrigin && restoredAt > otherRestoredAt
}
