package deployment_test

import (
	"testing"
	"time"

	"ordersaga/internal/domain/deployment"
)

// shop is the databases of a deployment that has started once.
func shop(name string) []deployment.Database {
	var databases []deployment.Database
	for _, service := range []string{"orders", "payment", "sales"} {
		record := deployment.Record{Service: service, ID: name + service}
		databases = append(databases, deployment.Database{Record: record, HoldsOrders: service != "sales"})
	}
	for i := range databases {
		databases[i].RecordPeers(databases)
	}
	return databases
}

func blank(service string) deployment.Database {
	return deployment.Database{Record: deployment.Record{Service: service, ID: "blank", New: true}}
}

func TestTheDatabaseThatDoesNotBelongIsNamed(t *testing.T) {
	ours, theirs, released := shop("ours"), shop("theirs"), shop("released")
	for i := range released {
		released[i].Peers = nil
	}
	adopted := theirs[1]
	adopted.Adopted = true
	for name, c := range map[string]struct {
		databases []deployment.Database
		want      string
	}{
		"all as before":                   {ours, ""},
		"some of them":                    {ours[1:], ""},
		"a first start":                   {[]deployment.Database{blank("orders"), blank("payment")}, ""},
		"a lost file":                     {[]deployment.Database{ours[0], blank("payment"), ours[2]}, "payment is missing"},
		"another shop's file":             {[]deployment.Database{ours[0], theirs[1], ours[2]}, "payment is foreign"},
		"the same, but adopted":           {[]deployment.Database{ours[0], adopted, ours[2]}, ""},
		"an upgrade":                      {released, ""},
		"an upgrade after a loss":         {[]deployment.Database{released[0], blank("payment")}, "payment is missing"},
		"an upgrade that adds a listener": {[]deployment.Database{released[0], blank("sales")}, ""},
	} {
		got := ""
		if mismatch, found := deployment.FindMismatch(c.databases, func(service string) bool { return service != "sales" }); found {
			got = mismatch.Service + map[bool]string{true: " is missing", false: " is foreign"}[mismatch.Missing]
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestARestoredCopySupersedesItsOriginalAndEarlierCopiesOnly(t *testing.T) {
	original, at := deployment.Record{ID: "shop"}, time.Unix(1e9, 0)
	first := original.Restored(at)
	oldestFirst := []string{original.ID, first.ID, original.Restored(at.Add(time.Second)).ID, first.Restored(at.Add(time.Hour)).ID}
	for i, id := range oldestFirst {
		for j, other := range oldestFirst {
			if got := deployment.Supersedes(id, other); got != (i > j) {
				t.Errorf("Supersedes(%s, %s) is %v", id, other, got)
			}
		}
		if deployment.Supersedes(id, "another") || deployment.Supersedes(id, "") {
			t.Errorf("%s supersedes another shop", id)
		}
	}
}
