package deployment

import (
	"fmt"
	"strings"
	"time"
)

// Restored returns the record for a restored copy of the database. The copy gets its own ID, so that it is never mistaken for the
// original. Its bus and its peers are cleared, so it may run on any bus. Other fields, such as the provider and the fraud rules, are kept.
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

// Supersedes reports that id belongs to a restored copy, and other to the original of that copy or to an earlier restored copy.
func Supersedes(id, other string) bool {
	origin, restoredAt, _ := strings.Cut(id, ".")
	otherOrigin, otherRestoredAt, _ := strings.Cut(other, ".")
	return origin == otherOrigin && restoredAt > otherRestoredAt
}
