package deployment

import "time"

// A database's watermark is the time at which it last noted that its rows had changed. The watermark only ever rises, and the other
// databases store it only after it is durable. So a database whose watermark is below the one that a peer has stored for it has
// lost commits: it is an older copy. No crash can cause that, and no clock is compared with another.

// RaiseWatermark notes that the database has changed. The watermark rises even if the clock has been put back.
func (r *Record) RaiseWatermark(now time.Time) {
	if !now.After(r.Watermark) {
		now = r.Watermark.Add(time.Microsecond)
	}
	r.Watermark = now
}

// Witness stores the watermarks of other services' databases, unless it has higher ones already.
func (r *Record) Witness(watermarks map[string]time.Time) {
	for service, watermark := range watermarks {
		if service == r.Service || !watermark.After(r.PeerWatermarks[service]) {
			continue
		}
		if r.PeerWatermarks == nil {
			r.PeerWatermarks = map[string]time.Time{}
		}
		r.PeerWatermarks[service] = watermark
	}
}

// AcceptAdopted forgets the watermarks that would reject a database named by --adopt-store. An adopted database forgets all of its
// PeerWatermarks, and every other database forgets the watermark that it has stored for the adopted one.
func (r *Record) AcceptAdopted(databases []Database) {
	for _, other := range databases {
		if other.Adopted && other.Service == r.Service {
			r.PeerWatermarks = nil
		} else if other.Adopted {
			delete(r.PeerWatermarks, other.Service)
		}
	}
}

// OlderCopy is a database that lacks changes which another database knows it to have had.
type OlderCopy struct {
	// Service owns the older copy. KnownTo owns the database that has stored a higher watermark for Service.
	Service, KnownTo string
	// Reached is the watermark that Service's database once had.
	Reached time.Time
}

// FindOlderCopies returns the databases whose Watermark is below the one that a peer has stored for them. The databases must have passed
// FindMismatch. Other processes may be raising watermarks, so each Watermark must have been read after all PeerWatermarks.
func FindOlderCopies(databases []Database) (copies []OlderCopy) {
	for _, candidate := range databases {
		older := OlderCopy{Service: candidate.Service, Reached: candidate.Watermark}
		for _, other := range databases {
			if reached := other.PeerWatermarks[candidate.Service]; reached.After(older.Reached) && !other.Adopted {
				older.KnownTo, older.Reached = other.Service, reached
			}
		}
		if older.KnownTo != "" && !candidate.Adopted {
			copies = append(copies, older)
		}
	}
	return copies
}
