// Package deployment owns what each database remembers of the deployment that it belongs to, and the
// rules that refuse a start after a lost file, a swapped store or a forgotten flag.
package deployment

import (
	"time"

	"ordersaga/internal/domain/fraud"
	"ordersaga/internal/domain/message"
)

// Record is what a service's database stores about its deployment.
type Record struct {
	Service string
	// ID is random, and is made once for each database. A restored copy has its original's, with a suffix.
	ID string
	// Mark is random too, and tells this deployment's payments from others' at the provider. A restore keeps it.
	// The order service's Mark is the secret behind its orders' ids, so it must never be shown.
	Mark string
	// New is set from the creation of a database until its service first starts on it.
	New bool
	// Peers has the ID of every other service's database that a process has had open beside this one.
	Peers map[string]string
	// Provider is the kind of provider that the service last ran with, if it calls one.
	Provider string
	// Bus says where the service's messages last went.
	Bus string
	// FraudRules is kept by the fraud service only.
	FraudRules fraud.History
	// Steps has every step that the service has ever been started with.
	Steps []message.Step
	// Restoring is set until a restore has loaded every database, and RestoredAt is when it had.
	Restoring  bool
	RestoredAt time.Time
	// BackupAt is when the backup was taken that the database was last restored from.
	BackupAt time.Time
	// JoinedAt is when a restore, an adoption or the first declared step made the database a part of the deployment.
	// It is zero for one that has been there from the start.
	JoinedAt time.Time
	// NeedsCompaction is set from an erasure until the database's files have been rewritten without what it removed.
	NeedsCompaction bool
	// Watermark rises soon after each change of the database, and PeerWatermarks has those of the other services' databases.
	Watermark      time.Time
	PeerWatermarks map[string]time.Time
	// Heartbeat is when an instance with the Provider last showed that it was running. Only a database that instances can share has it.
	Heartbeat time.Time
	// Folder is the data folder in which the database last ran, and OriginalFolder that of the database that it was restored from.
	// Each is empty for a database that is not embedded.
	Folder, OriginalFolder string
	// Unconfirmed is set on a new payment database until the provider's records have shown that the shop is new too.
	Unconfirmed bool
	// KeepsNotifications says that the shop has had a webhook, so notifications wait while it has none.
	KeepsNotifications bool
}

// NeverStarted reports the empty database that a refused start leaves behind.
func (r *Record) NeverStarted() bool { return r.New && r.Peers == nil }

// HasRun reports that the database's service has started on it since it was created or restored.
func (r *Record) HasRun() bool { return r.Bus != "" }

// Database is a service's database as a starting process finds it.
type Database struct {
	Record
	// HoldsOrders says that it has rows of orders, which the other services of the saga have too.
	HoldsOrders bool
	// Adopted says that --adopt-store names the database, so it is accepted whatever the others have recorded.
	Adopted bool
}

// Mismatch is a database that does not belong with another.
type Mismatch struct {
	// Service owns the rejected database, and KnownTo owns one that has run with a different database for Service.
	Service, KnownTo string
	// Missing says that the database has only just been created.
	Missing bool
}

// FindMismatch checks the databases that a process has opened against each other. The services of the
// saga cannot have run without each other, so those are checked even where none has peers yet.
func FindMismatch(databases []Database, inSaga func(service string) bool) (mismatch Mismatch, found bool) {
	mostRejections := 0
	for _, candidate := range databases {
		var rejectedBy []string
		for _, other := range databases {
			if other.rejects(candidate, inSaga) {
				rejectedBy = append(rejectedBy, other.Service)
			}
		}
		// A foreign database rejects all the others, as they reject it. So the one with the most rejections is reported.
		if len(rejectedBy) > mostRejections {
			mostRejections = len(rejectedBy)
			mismatch = Mismatch{Service: candidate.Service, KnownTo: rejectedBy[0], Missing: candidate.New}
		}
	}
	return mismatch, mostRejections > 0
}

// rejects reports that d has run with another database than the candidate for the candidate's service.
func (d *Database) rejects(candidate Database, inSaga func(service string) bool) bool {
	if d.Adopted || candidate.Adopted {
		return false
	}
	if peerID, recorded := d.Peers[candidate.Service]; recorded {
		return peerID != candidate.ID
	}
	// The first release recorded no peers, but its orders show that every service of the saga had a database.
	return candidate.New && d.predatesRecords() && inSaga(candidate.Service)
}

// predatesRecords reports a database of the first release that has been in use.
func (d *Database) predatesRecords() bool { return d.HoldsOrders && !d.New && d.Peers == nil }

// RecordPeers records the other databases' ids as peers.
func (r *Record) RecordPeers(databases []Database) {
	if r.Peers == nil {
		r.Peers = map[string]string{}
	}
	for _, other := range databases {
		if other.Service != r.Service {
			r.Peers[other.Service] = other.ID
		}
	}
}

// The kinds of provider that have no effect outside the process.
const (
	Simulated = "simulated"
	// NoWebhook has notifications written to the log.
	NoWebhook = "none"
)

// Discard is the value of --webhook-url that gives up the notifications which wait for a webhook. Its kind is NoWebhook.
const Discard = "discard"

// HTTP is the kind of provider that is reached by the provider protocol, or by a webhook.
const HTTP = "http"

// Manual is the kind of carrier that is a person: nothing is booked, and the shop reports its parcels.
const Manual = "manual"

// Real reports whether a kind of provider has effects outside the process: payments, shipments or notifications.
func Real(kind string) bool { return kind != "" && kind != Simulated && kind != NoWebhook }
