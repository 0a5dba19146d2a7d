// Package deployment owns what each database remembers of the deployment that it belongs to, and the
// rules that refuse a start after a lost file, a swapped store or a forgotten flag.
package deployment

import "ordersaga/internal/domain/fraud"

// Record is one service's database's knowledge of itself.
type Record struct {
	Service string
	// ID is random, and is made once for each database.
	ID string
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
}

// Database is a service's database as a starting process finds it.
type Database struct {
	Record
	// HoldsOrders says that it has rows of orders, which the other services of the saga have too.
	HoldsOrders bool
	// Adopted is an operator's word that the database is the right one, whatever the others remember.
	Adopted bool
}

// Mismatch is a database that does not belong with another.
type Mismatch struct {
	Service, KnownTo string
	// Missing says that the database has only just been created.
	Missing bool
}

// FindMismatch checks the databases that a process has opened against each other. The services of the
// saga cannot have run without each other, so those are checked even where none has peers yet.
func FindMismatch(databases []Database, inSaga func(service string) bool) (mismatch Mismatch, found bool) {
	strongest := 0
	for _, suspect := range databases {
		var witnesses []string
		for _, witness := range databases {
			known, met := witness.Peers[suspect.Service]
			replaced := met && known != suspect.ID
			lostBeforeRecords := !met && suspect.New && witness.predatesRecords() && inSaga(suspect.Service)
			if (replaced || lostBeforeRecords) && !suspect.Adopted && !witness.Adopted {
				witnesses = append(witnesses, witness.Service)
			}
		}
		// A stranger takes all the others for strangers, so the one that most of them reject is named.
		if len(witnesses) > strongest {
			strongest, mismatch = len(witnesses), Mismatch{Service: suspect.Service, KnownTo: witnesses[0], Missing: suspect.New}
		}
	}
	return mismatch, strongest > 0
}

// predatesRecords reports a database of the first release that has been in use.
func (d *Database) predatesRecords() bool { return d.HoldsOrders && !d.New && d.Peers == nil }

// Meet remembers the other databases.
func (r *Record) Meet(databases []Database) {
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

// Real reports whether a kind of provider moves money, goods or news.
func Real(kind string) bool { return kind != "" && kind != Simulated && kind != NoWebhook }
