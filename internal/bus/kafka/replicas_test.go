package kafka_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"ordersaga/internal/bus"
	"ordersaga/internal/bus/bustest"
	"ordersaga/internal/bus/kafka"
	"ordersaga/internal/domain/message"
)

func TestANewTopicOutlivesABrokerIfTheClusterIsLargeEnough(t *testing.T) {
	for _, c := range []struct {
		brokers                int
		theirDefault, flagSays int16
		want                   string
	}{
		{1, 1, -1, "1 replicas, 1 needed"},
		{2, 1, -1, "2 replicas, 1 needed"},
		{3, 1, -1, "3 replicas, 2 needed"},
		{5, 1, -1, "3 replicas, 2 needed"},
		{5, 4, -1, "4 replicas, 2 needed"},
		{3, 3, 1, "1 replicas, 1 needed"},
		{3, 1, 3, "3 replicas, 2 needed"},
	} {
		t.Run(fmt.Sprintf("%d brokers with a default of %d and a flag of %d", c.brokers, c.theirDefault, c.flagSays), func(t *testing.T) {
			cluster, err := kfake.NewCluster(kfake.NumBrokers(c.brokers))
			if err != nil {
				t.Fatal(err)
			}
			defer cluster.Close()
			// The fake has no setting for its default number of replicas, so the default is put into each request.
			cluster.ControlKey(kmsg.CreateTopics.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
				topics := request.(*kmsg.CreateTopicsRequest).Topics
				for i := range topics {
					if topics[i].ReplicationFactor == -1 {
						topics[i].ReplicationFactor = c.theirDefault
					}
				}
				return nil, nil, false
			})
			opened, err := kafka.Open(t.Context(), kafka.Config{Brokers: cluster.ListenAddrs(), Partitions: 1, Replication: c.flagSays})
			if err != nil {
				t.Fatal(err)
			}
			defer opened.Close()
			bustest.Publish(t, opened, bus.Record{Topic: message.Orders})
			if got := replicationOf(t, cluster, string(message.Orders)); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestATopicWithFewerReplicasThanTheClusterCouldKeepIsNamedInTheLog(t *testing.T) {
	for brokers, warns := range map[int]bool{1: false, 3: true} {
		cluster, err := kfake.NewCluster(kfake.NumBrokers(brokers))
		if err != nil {
			t.Fatal(err)
		}
		defer cluster.Close()
		var log strings.Builder
		for _, replicas := range []int16{1, -1} { // The first start creates the topic, and the second has the default flags.
			config := kafka.Config{Brokers: cluster.ListenAddrs(), Partitions: 1, Replication: replicas, Log: slog.New(slog.NewTextHandler(&log, nil))}
			opened, err := kafka.Open(t.Context(), config)
			if err != nil {
				t.Fatal(err)
			}
			bustest.Publish(t, opened, bus.Record{Topic: message.Orders})
			opened.Close()
			if warned := strings.Contains(log.String(), "few replicas"); warned != (warns && replicas == -1) {
				t.Errorf("with %d brokers and a flag of %d, the log says %q", brokers, replicas, log.String())
			}
		}
	}
}

func TestATopicGetsTheMostReplicasThatAPolicyAllowsAndTheLogSaysWhy(t *testing.T) {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(3))
	if err != nil {
		t.Fatal(err)
	}
	defer cluster.Close()
	const reason = "at most two replicas"
	cluster.ControlKey(kmsg.CreateTopics.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		response := request.ResponseKind().(*kmsg.CreateTopicsResponse)
		topics := request.(*kmsg.CreateTopicsRequest).Topics
		for i, topic := range topics {
			switch {
			case topic.ReplicationFactor == -1: // This stands for the brokers' default.
				topics[i].ReplicationFactor = 1
			case topic.ReplicationFactor > 2:
				refusal := kmsg.CreateTopicsResponseTopic{Topic: topic.Topic, ErrorCode: kerr.PolicyViolation.Code, ErrorMessage: new(reason)}
				response.Topics = append(response.Topics, refusal)
			}
		}
		return response, nil, len(response.Topics) > 0
	})
	var log strings.Builder
	config := kafka.Config{Brokers: cluster.ListenAddrs(), Partitions: 1, Replication: -1, Log: slog.New(slog.NewTextHandler(&log, nil))}
	opened, err := kafka.Open(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	bustest.Publish(t, opened, bus.Record{Topic: message.Orders})
	opened.Close()
	if got, want := replicationOf(t, cluster, string(message.Orders)), "2 replicas, 1 needed"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if !strings.Contains(log.String(), "policy refuses") || !strings.Contains(log.String(), reason) {
		t.Errorf("the log says %q", log.String())
	}
}

func replicationOf(t *testing.T, cluster *kfake.Cluster, topic string) string {
	client, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	topics, err := kadm.NewClient(client).ListTopics(t.Context(), topic)
	if err != nil {
		t.Fatal(err)
	}
	configs, err := kadm.NewClient(client).DescribeTopicConfigs(t.Context(), topic)
	if err != nil {
		t.Fatal(err)
	}
	var needed string
	for _, setting := range configs[0].Configs {
		if setting.Key == "min.insync.replicas" {
			needed = setting.MaybeValue()
		}
	}
	return fmt.Sprintf("%d replicas, %s needed", len(topics[topic].Partitions[0].Replicas), needed)
}
