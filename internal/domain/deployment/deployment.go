// Package deployment owns what each database remembers of the deployment that it belongs to, and the
// rules that refuse a start after a lost file, a swapped store or a forgotten flag.
package deployment

import (
	"time"

	"ordersaga/internal/domain/fraud"
	"ordersaga/internal/domain/message"
)

// Record is what a service's database stores about its deployment. There is no single id for a deployment, because separate processes have
// nowhere to agree on one. Instead each database has its own ID, and remembers the IDs of its Peers.
type Record struct {
	Service string
	// ID is random, and is made once for each database. A restored copy has the ID of its original, plus a suffix.
	ID string
	// Mark is a random value that tells this deployment's payments from other deployments' payments at the provider. A restore keeps it. The
	// order service's Mark is the secret from which order ids are derived, so it must never be shown.
	Mark string
	// New is set from the creation of a database until its service first starts on it.
	New bool
	// Peers maps each other service to the ID of its database, for the databases that some process has opened together with this one.
	Peers map[string]string
	// Provider is the kind of provider that the service last ran with, if it calls one.
	Provider string
	// Bus identifies the bus that the service last published its messages to.
	Bus string
	// FraudRules is kept by the fraud service only.
	FraudRules fraud.History
	// Steps has every step that the service has ever been started with.
	Steps []message.Step
	// Restoring is set while a restore is still loading the databases. RestoredAt is when the restore finished.
	Restoring  bool
	RestoredAt time.Time
	// BackupAt is the time of the backup from which the database was last restored.
	BackupAt time.Time
	// JoinedAt is when the database joined the deployment: by a restore, by --adopt-store, or when the first step was declared. It is zero
	// for a database that has been there from the start.
	JoinedAt time.Time
	// NeedsCompaction is set by an erasure, and cleared once the database's files have been rewritten without the erased data.
	NeedsCompaction bool
	// Watermark is a time that is raised soon after each change of the database. PeerWatermarks has the latest watermarks seen of the other
	// services' databases. Together they reveal a database that was replaced by an older copy: see FindOlderCopies.
	Watermark      time.Time
	PeerWatermarks map[string]time.Time
	// Heartbeat is when an instance that uses Provider last showed that it was running. It is set only in a database that several instances
	// can share.
	Heartbeat time.Time
	// Folder is the data folder in which the database last ran. OriginalFolder is the Folder of the database that this one was restored
	// from. Both are empty for a database that is not embedded.
	Folder, OriginalFolder string
	// Unconfirmed is set on a new payment database until the provider's records have shown that the shop has no earlier payments. Earlier
	// payments would suggest that the real database has been lost.
	Unconfirmed bool
	// KeepsNotifications says that the shop has had a webhook URL. If the service then starts without one, notifications are kept and not
	// dropped.
	KeepsNotifications bool
}

// NeverStarted reports that the database was created by a start that was then refused, so it is still empty.
func (r *Record) NeverStarted() bool { return r.New && r.Peers == nil }

// HasRun reports that the database's service has started on it since it was created or restored.
func (r *Record) HasRun() bool { return r.Bus != "" }

// Database is a service's database as a starting process finds it.
type Database struct {
	Record
	// HoldsOrders says that the database has rows for orders, which implies that the saga's other services have such rows too.
	HoldsOrders bool
	// Adopted says that --adopt-store names the database, so it is accepted whatever the others have recorded.
	Adopted bool
}

// Mismatch describes a database that does not belong to the same deployment as another database.
type Mismatch struct {
	// Service is the service whose database was rejected. KnownTo is a service that has run with a different database for Service.
	Service, KnownTo string
	// Missing says that the database has only just been created.
	Missing bool
}

// FindMismatch checks that the databases which a process has opened belong to one deployment. The saga's services cannot have run without
// each other, so a new database among them is rejected even if the others have recorded no peers.
func FindMismatch(databases []Database, inSaga func(service string) bool) (mismatch Mismatch, found bool) {
	mostRejections := 0
	for _, candidate := range databases {
		var rejectedBy []string
		for _, other := range databases {
			if other.rejects(candidate, inSaga) {
				rejectedBy = append(rejectedBy, other.Service)
			}
		}
		// A database from another deployment rejects all the others, and all of them reject it. So report the most rejected database.
		if len(rejectedBy) > mostRejections {
			mostRejections = len(rejectedBy)
			mismatch = Mismatch{Service: candidate.Service, KnownTo: rejectedBy[0], Missing: candidate.New}
		}
	}
	return mismatch, mostRejections > 0
}

// rejects reports that d has run with a different database for the candidate's service.
func (d *Database) rejects(candidate Database, inSaga func(service string) bool) bool {
	if d.Adopted || candidate.Adopted {
		return false
	}
	if peerID, recorded := d.Peers[candidate.Service]; recorded {
		return peerID != candidate.ID
	}
	// If d has orders but has recorded no peers, every service of the saga must still have had a database. So a new one is a replacement.
	return candidate.New && d.usedWithoutPeers() && inSaga(candidate.Service)
}

// usedWithoutPeers reports that the database has orders, but has never recorded its peers.
func (d *Database) usedWithoutPeers() bool { return d.HoldsOrders && !d.New && d.Peers == nil }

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
	// NoWebhook means that no webhook is configured, so notifications are written to the log.
	NoWebhook = "none"
)

// Discard is the value of --webhook-url that drops the notifications which are waiting for a webhook. Its kind of provider is NoWebhook.
const Discard = "discard"

// HTTP is the kind of provider that is reached by the provider protocol, or by a webhook.
const HTTP = "http"

// Manual is the kind of carrier for a shop that ships by hand: no carrier is called, and the shop reports its parcels.
const Manual = "manual"

// Real reports whether a kind of provider has effects outside the process: payments, shipments or notifications.
func Real(kind string) bool { return kind != "" && kind != Simulated && kind != NoWebhook }
