package kafka

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

func TestAMemberIsBehindWhileAnyRecordsWait(t *testing.T) {
	read := func(records, ready int64) kgo.FetchPartition {
		p := kgo.FetchPartition{LastStableOffset: ready}
		for offset := range records {
			p.Records = append(p.Records, &kgo.Record{Offset: offset})
		}
		return p
	}
	for name, c := range map[string]struct {
		partitions []kgo.FetchPartition
		want       bool
	}{
		"all were read":                    {[]kgo.FetchPartition{read(30, 30), read(0, 7)}, false},
		"large records filled the fetch":   {[]kgo.FetchPartition{read(30, 30), read(2, 3)}, true},
		"other partitions wait for a poll": {[]kgo.FetchPartition{read(pollRecords, pollRecords)}, true},
	} {
		if got := behind(kgo.Fetches{{Topics: []kgo.FetchTopic{{Partitions: c.partitions}}}}); got != c.want {
			t.Errorf("%s: behind is %t", name, got)
		}
	}
}
