package kafka_test

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"ordersaga/internal/bus"
	"ordersaga/internal/bus/bustest"
	"ordersaga/internal/bus/kafka"
	"ordersaga/internal/domain/message"
	"ordersaga/test/testenv"
)

func fakeCluster(t *testing.T, options ...kfake.Opt) *kfake.Cluster {
	cluster, err := kfake.NewCluster(append(options, kfake.NumBrokers(1))...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	return cluster
}

func fake(t *testing.T, options ...kfake.Opt) []string {
	return fakeCluster(t, options...).ListenAddrs()
}

func open(t *testing.T, config kafka.Config) bus.Bus {
	config.TopicPrefix, config.Partitions, config.Replication = testenv.Name()+".", 4, 1
	opened, err := kafka.Open(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(opened.Close)
	return opened
}

func TestConformanceOnTheFake(t *testing.T) {
	bustest.Run(t, func(t *testing.T) bus.Bus { return open(t, kafka.Config{Brokers: fake(t)}) })
}

func TestConformanceOnApacheKafka(t *testing.T) {
	brokers := testenv.Brokers(t)
	bustest.Run(t, func(t *testing.T) bus.Bus { return open(t, kafka.Config{Brokers: brokers}) })
}

func TestKeysArePartitionedAsTheJavaClientDoesIt(t *testing.T) {
	b := open(t, kafka.Config{Brokers: fake(t)})
	reader := bustest.Subscribe(t, b, "one", 0, message.Orders)
	// The Java client's murmur2 of each key.
	hashes := map[string]int32{"21": -973932308, "foobar": -790332482, "abc": 479470107, "a-little-bit-long-string": -985981536}
	for key := range hashes {
		bustest.Publish(t, b, bus.Record{Topic: message.Orders, Key: []byte(key)})
	}
	records := reader.Records(t, b)
	for _, record := range records {
		if want := hashes[string(record.Key)] & 0x7fffffff % 4; record.Partition != want || len(records) != len(hashes) {
			t.Errorf("%s went to %d, not %d", record.Key, record.Partition, want)
		}
	}
}

func TestARecordTooLargeForItsTopicIsRejectedAlone(t *testing.T) {
	b := open(t, kafka.Config{Brokers: fake(t)})
	reader := bustest.Subscribe(t, b, "one", 0, message.Orders)
	record := func(size int) bus.Record {
		return bus.Record{Topic: message.Orders, Key: []byte("k"), Value: make([]byte, size)}
	}
	rejected := bustest.Publish(t, b, record(1), record(3<<20), record(2))
	if got := reader.Records(t, b); len(rejected) != 1 || len(got) != 2 || len(got[0].Value) != 1 || len(got[1].Value) != 2 {
		t.Errorf("%d were rejected and %d arrived", len(rejected), len(got))
	}
}

func TestTLSWithEachSASLMechanism(t *testing.T) {
	certified := httptest.NewTLSServer(nil) // For its certificate, which names 127.0.0.1.
	certified.Close()
	trusted := x509.NewCertPool()
	trusted.AddCert(certified.Certificate())
	for _, mechanism := range []string{"plain", "scram-sha-256", "scram-sha-512"} {
		brokers := fake(t, kfake.TLS(&tls.Config{Certificates: certified.TLS.Certificates}),
			kfake.EnableSASL(), kfake.Superuser(strings.ToUpper(mechanism), "shop", "right"))
		login := func(password string) bus.Bus {
			sasl := kafka.SASL{Mechanism: mechanism, User: "shop", Password: password}
			return open(t, kafka.Config{Brokers: brokers, TLS: &tls.Config{RootCAs: trusted}, SASL: sasl})
		}
		right, wrong := login("right"), login("hunter2")
		bustest.Publish(t, right, bus.Record{Topic: message.Orders})
		testenv.Eventually(t, func() error {
			err := wrong.Ping(t.Context())
			if err == nil || strings.Contains(err.Error(), "hunter2") {
				t.Fatalf("%s with a wrong password: %v", mechanism, err)
			}
			if strings.Contains(err.Error(), "not ready yet") {
				return errors.New("it has not tried yet")
			}
			return nil
		})
	}
}
