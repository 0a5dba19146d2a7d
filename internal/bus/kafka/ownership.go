package kafka

import (
	"slices"

	"ordersaga/internal/domain/deployment"
)

// The reasons to refuse a group. Each follows the group's name and the topic prefix in the error that the operator reads.
const (
	otherRuns = "is being read by a process with another database. Instances of a service must share one database. " +
		"Give this process the same --store and --data as that one, or give a separate shop a --topic-prefix of its own"
	otherHasRead = "has been read into another database. Start with the --store and --data that hold that database, " +
		"or restore it, or give a separate shop a --topic-prefix of its own; if it is lost for good, start once with --adopt-store"
	olderCopy = "has been read into a later state of this database, so this is an older copy. Put the current one back, or restore " +
		"a backup of all services, or give a copy of all databases a new --topic-prefix; if it is lost for good, start once with --adopt-store"
)

// claimant is a database that asks for a consumer group.
type claimant struct {
	storeID string
	// takeover is bus.Subscription.Takeover, and blank says that the database has only just been created.
	takeover, blank bool
	// joined says that the claimant has a member in the group already.
	joined bool
}

// isOther reports whether an id names another database. A commit without an id is taken to be this database's,
// unless this database has only just been created.
func (c claimant) isOther(storeID string) bool {
	if storeID == "" && !c.blank {
		return false
	}
	return storeID != c.storeID
}

// supersedes reports that the claimant is a restored copy, and goes on from the commits of the database with this id.
func (c claimant) supersedes(storeID string) bool { return deployment.Supersedes(c.storeID, storeID) }

// objection returns why the group is not the claimant's, or "". Members are the databases of the group's present members.
//
// Commits count before members, so when a process with another database joins, it is refused and the owner stays.
// A member commits its positions before it handles a record, so a commit of offset 0 shows that nothing has been read.
// Such a commit holds the group only while its database has a member.
func (c claimant) objection(members []string, commits []commit) string {
	rivals := slices.DeleteFunc(slices.Clone(members), func(id string) bool { return !c.isOther(id) })
	weCommitted := slices.ContainsFunc(commits, func(commit commit) bool { return commit.storeID == c.storeID })
	otherCommitted := slices.ContainsFunc(commits, func(commit commit) bool {
		byOperator := commit.topicID == ""
		holdsGroup := (commit.Offset > 0 && !c.supersedes(commit.storeID)) || slices.Contains(rivals, commit.storeID)
		return !byOperator && c.isOther(commit.storeID) && holdsGroup
	})
	switch {
	case c.takeover && !c.joined:
		return "" // A rival may be the session of a killed process. The check after joining sees only those that are alive.
	case otherCommitted && len(rivals) > 0:
		return otherRuns
	case otherCommitted && !c.takeover:
		return otherHasRead
	case weCommitted || len(rivals) == 0:
		return ""
	case c.joined && c.storeID < slices.Min(rivals):
		return "" // Several databases joined together, and none has committed. The one with the least id stays.
	}
	return otherRuns
}
