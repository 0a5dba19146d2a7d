package app

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"strings"

	"ordersaga/internal/bus"
	"ordersaga/internal/bus/kafka"
)

// KafkaConfig is the flags of `serve` that say how to reach Kafka.
type KafkaConfig struct {
	Brokers            []string `group:"Kafka" placeholder:"HOST:PORT" help:"Seed brokers. Without them, messages are delivered inside the process."`
	TopicPrefix        string   `group:"Kafka" placeholder:"TEXT" help:"Put before every topic and group name."`
	Partitions         int32    `group:"Kafka" default:"4" help:"Partitions of each topic that has to be created."`
	ReplicationFactor  int16    `group:"Kafka" default:"-1" help:"Replicas of each topic that has to be created; -1 is the broker's default."`
	KafkaTLS           bool     `group:"Kafka" name:"kafka-tls" help:"Connect by TLS."`
	KafkaCAFile        string   `group:"Kafka" name:"kafka-ca-file" placeholder:"FILE" help:"Connect by TLS, and trust the PEM certificates in this file."`
	KafkaSASLMechanism string   `group:"Kafka" name:"kafka-sasl-mechanism" placeholder:"NAME" help:"plain, scram-sha-256 or scram-sha-512."`
	KafkaSASLUser      string   `group:"Kafka" name:"kafka-sasl-user" placeholder:"USER" help:"SASL user."`
	KafkaSASLPassword  string   `group:"Kafka" name:"kafka-sasl-password" placeholder:"PASSWORD" help:"SASL password."`
}

func (a *App) openKafka(ctx context.Context) (bus.Bus, error) {
	p := a.plan
	config := kafka.Config{
		Brokers: p.Brokers, TopicPrefix: p.TopicPrefix, Partitions: p.Partitions, Replication: p.ReplicationFactor, Log: a.log,
		SASL: kafka.SASL{Mechanism: strings.ToLower(p.KafkaSASLMechanism), User: p.KafkaSASLUser, Password: p.KafkaSASLPassword},
	}
	if p.KafkaTLS || p.KafkaCAFile != "" {
		config.TLS = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	if p.KafkaCAFile != "" {
		certificates, err := os.ReadFile(p.KafkaCAFile)
		if err != nil {
			return nil, fmt.Errorf("--kafka-ca-file: %w", err)
		}
		if config.TLS.RootCAs = x509.NewCertPool(); !config.TLS.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, fmt.Errorf("--kafka-ca-file: %s holds no PEM certificate", p.KafkaCAFile)
		}
	}
	return kafka.Open(ctx, config)
}
