package kafka

import "slices"

// What the operator is told, after the group's name and the prefix.
const (
	otherRuns = "is being read by a process with another database. Instances of a service must share one database. " +
		"Give this process the same --store and --data as that one, or give a separate shop a --topic-prefix of its own"
	otherHasRead = "has been read into another database. Start with the --store and --data that hold that database, " +
		"or restore it, or give a separate shop a --topic-prefix of its own; if it is lost for good, start once with --adopt-store"
)

// claimant is a database that asks for a group.
type claimant struct {
	storeID                 string
	takeover, blank, joined bool
}

// other reports whether an id names another database. The first release gave no id. It may have worked on this
// database, unless this one has only just been created.
func (c claimant) other(storeID string) bool {
	return storeID != c.storeID && (storeID != "" || c.blank)
}

// objection returns why the group is not the claimant's, or "". Members are the databases of the group's present members.
//
// Commits decide, so the owner is never the one to go when a stranger joins. A member commits its positions before it
// handles a record. A commit of offset 0 has read nothing, and so holds the group only while its database has a member.
func (c claimant) objection(members []string, commits []commit) string {
	rivals := slices.DeleteFunc(slices.Clone(members), func(id string) bool { return !c.other(id) })
	ours := slices.ContainsFunc(commits, func(commit commit) bool { return commit.storeID == c.storeID })
	theirs := slices.ContainsFunc(commits, func(commit commit) bool {
		byOperator := commit.topicID == ""
		return !byOperator && c.other(commit.storeID) && (commit.Offset > 0 || slices.Contains(rivals, commit.storeID))
	})
	switch {
	case c.takeover && !c.joined:
		return "" // A member may be what is left of a killed process. Only those that live on are there after a rebalance.
	case theirs && len(rivals) > 0:
		return otherRuns
	case theirs && !c.takeover:
		return otherHasRead
	case ours || len(rivals) == 0:
		return ""
	case c.joined && c.storeID < slices.Min(rivals):
		return "" // They have joined together, and each sees the other. The least id stays.
	}
	return otherRuns
}
