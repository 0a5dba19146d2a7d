package kafka

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// Config says how to reach a cluster, and how to create the topics that it lacks.
type Config struct {
	Brokers []string
	// TopicPrefix goes before every topic and group name.
	TopicPrefix string
	Partitions  int32
	// Replication is -1 for the broker's default.
	Replication int16
	// TLS is nil for plain TCP.
	TLS  *tls.Config
	SASL SASL
	// Log may be nil.
	Log *slog.Logger
}

// SASL is how to log in.
type SASL struct {
	// Mechanism is "plain", "scram-sha-256", "scram-sha-512", or empty for none.
	Mechanism      string
	User, Password string
}

// legalPrefix leaves room for the longest topic within Kafka's 249 characters.
var legalPrefix = regexp.MustCompile(`^[a-zA-Z0-9._-]{0,200}$`)

func (c Config) check() error {
	malformed := func(broker string) bool { return broker == "" || strings.ContainsAny(broker, "@/ ") }
	switch {
	case len(c.Brokers) == 0 || slices.ContainsFunc(c.Brokers, malformed):
		return errors.New("each broker must be HOST:PORT, and there must be one at least")
	case !legalPrefix.MatchString(c.TopicPrefix):
		return fmt.Errorf("the topic prefix %q may have only letters, digits, dots, dashes and underscores, and 200 at most", c.TopicPrefix)
	case c.Partitions < 1:
		return fmt.Errorf("a topic needs one partition at least, not %d", c.Partitions)
	case c.Replication < 1 && c.Replication != -1:
		return fmt.Errorf("replication must be 1 or more, or -1 for the broker's default, not %d", c.Replication)
	case c.SASL.Mechanism == "" && c.SASL != SASL{}:
		return errors.New("a SASL user or password needs a mechanism")
	case c.SASL.Mechanism != "" && (c.SASL.User == "" || c.SASL.Password == ""):
		return errors.New("a SASL mechanism needs a user and a password")
	}
	return nil
}

// options returns what all of the bus's clients share.
func (c Config) options() ([]kgo.Opt, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	options := []kgo.Opt{
		kgo.SeedBrokers(c.Brokers...), kgo.ClientID("ordersaga"), kgo.DisableClientMetrics(),
		kgo.DialTimeout(requestTimeout), kgo.RetryBackoffFn(backoff),
		// The default would leave a new topic, or a partition whose leader moved, idle for 5 s.
		kgo.MetadataMinAge(250 * time.Millisecond),
	}
	if c.TLS != nil {
		options = append(options, kgo.DialTLSConfig(c.TLS))
	}
	user, password := c.SASL.User, c.SASL.Password
	switch strings.ToLower(c.SASL.Mechanism) {
	case "":
		return options, nil
	case "plain":
		return append(options, kgo.SASL(plain.Auth{User: user, Pass: password}.AsMechanism())), nil
	case "scram-sha-256":
		return append(options, kgo.SASL(scram.Auth{User: user, Pass: password}.AsSha256Mechanism())), nil
	case "scram-sha-512":
		return append(options, kgo.SASL(scram.Auth{User: user, Pass: password}.AsSha512Mechanism())), nil
	}
	return nil, fmt.Errorf("the SASL mechanism %q is not plain, scram-sha-256 or scram-sha-512", c.SASL.Mechanism)
}
