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
	"ordersaga/internal/bus/local"
)

func (a *App) openBus(ctx context.Context) (bus.Bus, error) {
	p := a.plan
	if len(p.Brokers) == 0 {
		return local.New(), nil
	}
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
