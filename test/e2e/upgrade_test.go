package e2e

import (
	"archive/zip"
	"encoding/json"
	"io/fs"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/provider/providertest"
	"ordersaga/test/rig"
	"ordersaga/test/testenv"
)

// testdata/first-kafka/shop.zip is what the first release (commit 8886513) left on Kafka and PostgreSQL. It is never made again.
//
// Each service ran in a process of its own, the order service in two (one for each flow), with the flags below and 100 units of A.
// The first five stories were played with everything running, and the first two orders of each burst. Then fraud, audit and sales
// were stopped, and shipping, payment and inventory one by one, with an order placed after each. The rest were killed.
// The archive has the output of pg_dump --inserts, every record, every group's commits, and each call that the provider had got.
var upgradeFlags = []string{"--fraud-max-orders=3", "--fraud-window=1h", "--order-timeout=876000h"}

// upgradeStories has, for the order of each reference in each flow, how it must end and all that the provider may have done for it.
var upgradeStories = map[string]struct{ ending, effects string }{
	"fulfilled":   {"FULFILLED", "[charge book]"},
	"unnotified":  {"FULFILLED", "[charge book]"}, // The webhook was failing.
	"charging":    {"FULFILLED", "[charge book]"}, // The provider had charged, its answers were lost, and the order was flagged.
	"booking":     {"FULFILLED", "[charge book]"}, // The same with the carrier.
	"not-charged": {"CANCELLED PAYMENT_DECLINED", "[]"},

	// The fraud service had not read the third. That one had been fulfilled too.
	"burst-1": {"CANCELLED FRAUD", "[charge book cancel refund]"},
	"burst-2": {"CANCELLED FRAUD", "[charge book cancel refund]"},
	"burst-3": {"CANCELLED FRAUD", "[charge book cancel refund]"},

	"cancellation-unread": {"CANCELLED REQUESTED", "[charge book cancel refund]"},
	"unread-by-shipping":  {"FULFILLED", "[charge book]"},
	"unread-by-payment":   {"FULFILLED", "[charge book]"},
	"unread-by-inventory": {"FULFILLED", "[charge book]"},
}

// leftBehind is shop.json in the archive. Names have no prefix, and the records of a partition begin at offset 0.
type leftBehind struct {
	// Orders has the id for a flow and a reference, such as "choreography booking".
	Orders  map[string]string
	Records []storedRecord
	Commits []storedCommit
	Calls   []storedCall
}

type storedRecord struct {
	Topic      string
	Partition  int32
	Time       time.Time
	Key, Value string
	Headers    [][2]string
}

type storedCommit struct {
	Group, Topic string
	Partition    int32
	Offset       int64
	// Metadata has TOPIC_ID where the topic's id stood, since a new topic gets another.
	Metadata string
}

type storedCall struct {
	Path, Key, Body string
	// The provider answered a call that has none of these with a 500.
	Acted, Refused, Pending bool
}

func (c storedCall) behaviour() providertest.Behaviour {
	switch {
	case c.Refused:
		return providertest.Refuse
	case c.Pending:
		return providertest.Pend
	case c.Acted:
		return providertest.Accept
	}
	return providertest.Fail
}

func TestWhatTheFirstReleaseLeftOnKafkaAndPostgreSQLFinishes(t *testing.T) {
	rig.EachIn(t, []message.Flow{message.Choreography}, func(s *rig.Shop) {
		archive, err := zip.OpenReader("testdata/first-kafka/shop.zip")
		s.Must(err)
		defer archive.Close()
		dump, err := fs.ReadFile(archive, "postgres.sql")
		s.Must(err)
		testenv.SQL(s, s.Database, string(dump))
		var left leftBehind
		encoded, err := fs.ReadFile(archive, "shop.json")
		s.Must(err)
		s.Must(json.Unmarshal(encoded, &left))
		left.restoreKafka(s, releasedTopics)
		left.remindProvider(s)

		s.With(upgradeFlags...).Start()
		for _, flow := range rig.Flows {
			for reference, story := range upgradeStories {
				id := left.Orders[string(flow)+" "+reference]
				s.Equal("the flow", s.Ends(id, story.ending).Flow, string(flow))
			}
		}
		s.Settled()
		for name, id := range left.Orders {
			_, reference, _ := strings.Cut(name, " ")
			s.Effects(id, upgradeStories[reference].effects)
		}
		s.Equal("the stock after 14 sales", s.Available("A"), "86")
	}, rig.Servers)
}

func (left *leftBehind) restoreKafka(s *rig.Shop, topics []string) {
	ctx := s.Context()
	client, err := kgo.NewClient(kgo.SeedBrokers(testenv.Brokers(s)...), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.MetadataMinAge(100*time.Millisecond), kgo.UnknownTopicRetries(-1))
	s.Must(err)
	defer client.Close()
	admin, topicIDs := kadm.NewClient(client), map[string]string{}
	for _, topic := range topics {
		// The records are older than a broker keeps them by default.
		created, err := admin.CreateTopic(ctx, 2, 1, map[string]*string{"retention.ms": new("-1")}, s.Prefix+topic)
		s.Must(err)
		topicIDs[topic] = created.ID.String()
	}
	var records []*kgo.Record
	for _, r := range left.Records {
		record := &kgo.Record{Topic: s.Prefix + r.Topic, Partition: r.Partition, Timestamp: r.Time}
		record.Key, record.Value = []byte(r.Key), []byte(r.Value)
		for _, header := range r.Headers {
			record.Headers = append(record.Headers, kgo.RecordHeader{Key: header[0], Value: []byte(header[1])})
		}
		records = append(records, record)
	}
	s.Must(client.ProduceSync(ctx, records...).FirstErr())
	groups := map[string]kadm.Offsets{}
	for _, c := range left.Commits {
		offsets, metadata := groups[c.Group], strings.Replace(c.Metadata, "TOPIC_ID", topicIDs[c.Topic], 1)
		offsets.Add(kadm.Offset{Topic: s.Prefix + c.Topic, Partition: c.Partition, At: c.Offset, Metadata: metadata})
		groups[c.Group] = offsets
	}
	for group, offsets := range groups {
		testenv.Eventually(s, func() error { return admin.CommitAllOffsets(ctx, s.Prefix+group, offsets) })
	}
}

// remindProvider makes the earlier calls again. The provider then fails the test for a known key with another body,
// and for a second effect under a new key.
func (left *leftBehind) remindProvider(s *rig.Shop) {
	signer, err := standardwebhooks.NewWebhook(providertest.Secret)
	s.Must(err)
	for _, c := range left.Calls {
		s.Provider.Script(func(providertest.Call) providertest.Behaviour { return c.behaviour() })
		now := time.Now()
		signature, err := signer.Sign(c.Key, now, []byte(c.Body))
		s.Must(err)
		request, err := http.NewRequestWithContext(s.Context(), http.MethodPost, s.Provider.URL+c.Path, strings.NewReader(c.Body))
		s.Must(err)
		request.Header.Set("Idempotency-Key", c.Key)
		request.Header.Set(standardwebhooks.HeaderWebhookID, c.Key)
		request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
		request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
		response, err := http.DefaultClient.Do(request)
		s.Must(err)
		s.Must(response.Body.Close())
	}
	s.Provider.Script(func(providertest.Call) providertest.Behaviour { return providertest.Accept })
}
