// Package rig runs ordersaga as real processes for black-box tests, against a provider that keeps
// its own ledger. Its helpers are named so that a test reads like the fault that it is about.
package rig

import (
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"strings"
	"testing"

	"ordersaga/internal/api/client"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/provider/providertest"
	"ordersaga/test/testenv"
)

// Platform is what a shop runs on. Its zero value is the embedded default.
type Platform struct {
	// Store is a store's name, or "postgres" for a new database.
	Store string
	Kafka bool
}

// The platforms that every fault is tried on.
var (
	Embedded = Platform{Store: "sqlite"}
	Servers  = Platform{Store: "postgres", Kafka: true}
)

func (p Platform) String() string {
	if p.Kafka {
		return "kafka+" + p.Store
	}
	return p.Store
}

// needsOnlyGo reports a platform that a plain `go test ./...` covers, so that `make chaos` can leave it out.
func (p Platform) needsOnlyGo() bool { return !p.Kafka && (p.Store == "sqlite" || p.Store == "memory") }

// Flows lists both.
var Flows = []message.Flow{message.Choreography, message.Orchestration}

// Shop is one deployment: its data, its provider, and the processes that run on them.
type Shop struct {
	*testing.T
	// Client calls the process that Start began last.
	*client.Client
	Platform Platform
	Flow     message.Flow
	Provider *providertest.Server
	// Main is the process that Start began last.
	Main *Process

	// Data is the folder, and Database the URL, of what is stored. Prefix goes before each topic.
	Data, Database, Prefix string
	// Flags are given to every process, before its own.
	Flags []string

	ledgerKept, declaresSteps bool
	processes                 []*Process
}

// New prepares a shop, and starts nothing.
func New(t *testing.T, platform Platform, flow message.Flow) *Shop {
	s := &Shop{T: t, Flow: flow, Provider: providertest.New(t), ledgerKept: true}
	s.Flags = []string{
		"--listen=127.0.0.1:0", "--flow=" + string(flow), "--fraud-max-orders=0", "--fraud-action=cancel",
		"--payment-provider=" + s.Provider.URL, "--shipping-provider=" + s.Provider.URL,
		"--webhook-url=" + s.Provider.URL + "/notify", "--signing-secret=" + providertest.Secret,
	}
	s.MoveTo(platform)
	return s
}

func (s *Shop) useKafka() {
	brokers := testenv.Brokers(s)
	if s.Prefix == "" {
		s.Prefix = testenv.Name() + "."
		s.Cleanup(func() { s.Topics().Wipe() })
	}
	s.With("--brokers="+strings.Join(brokers, ","), "--topic-prefix="+s.Prefix, "--partitions=2")
}

// Each runs a test on each of the platforms, all in parallel. See flowsToRun for the flows.
func Each(t *testing.T, test func(*Shop), platforms ...Platform) {
	EachIn(t, Flows, test, platforms...)
}

// EachIn is Each for some flows.
func EachIn(t *testing.T, flows []message.Flow, test func(*Shop), platforms ...Platform) {
	t.Parallel()
	for _, platform := range platforms {
		if platform.needsOnlyGo() && os.Getenv("ORDERSAGA_TEST_SERVERS_ONLY") == "1" {
			continue
		}
		for _, flow := range flowsToRun(t, platform, platforms, flows) {
			t.Run(fmt.Sprint(platform, "/", flow), func(t *testing.T) {
				t.Parallel()
				takeSeat(t, platform)
				test(New(t, platform, flow))
			})
		}
	}
}

// flowsToRun shares the flows out, unless all are asked for: the test's name chooses one for the servers, and the embedded
// store gets the other. A test that never runs on the servers gets both.
func flowsToRun(t *testing.T, platform Platform, platforms []Platform, flows []message.Flow) []message.Flow {
	if os.Getenv("ORDERSAGA_TEST_ALL_FLOWS") == "1" || (platform.needsOnlyGo() && !slices.Contains(platforms, Servers)) {
		return flows
	}
	chosen := int(crc32.ChecksumIEEE([]byte(t.Name())) >> 1)
	if platform.needsOnlyGo() {
		chosen++
	}
	return []message.Flow{flows[chosen%len(flows)]}
}

// seats keeps the shops that run at once within what the test server can connect.
var seats = make(chan struct{}, 3)

func takeSeat(t *testing.T, platform Platform) {
	if platform.Store == "postgres" {
		seats <- struct{}{}
		t.Cleanup(func() { <-seats })
	}
}

// Simulated has the shop use its built-in providers, so that no ledger is kept.
func (s *Shop) Simulated() *Shop {
	s.Flags, s.ledgerKept = append(s.Flags, "--payment-provider=simulated", "--shipping-provider=simulated", "--webhook-url=none"), false
	return s
}

// WithSteps declares steps whose endpoints are the shop's provider.
func (s *Shop) WithSteps(names ...string) *Shop {
	for _, name := range names {
		s.With("--step=" + name + "=" + s.Provider.URL)
	}
	s.declaresSteps = true
	return s
}

// With adds flags for every later process.
func (s *Shop) With(flags ...string) *Shop {
	s.Flags = append(s.Flags, flags...)
	return s
}

// Start runs every service in a process, which becomes the one that the shop's helpers call.
func (s *Shop) Start(traps ...Trap) *Process {
	s.Helper()
	return s.Use(s.Launch(nil, traps...).Ready())
}

// Use has the shop's helpers call another process.
func (s *Shop) Use(p *Process) *Process {
	s.Main, s.Client = p, p.Client
	return p
}

func (s *Shop) end() {
	processes := s.processes
	s.processes = nil
	for _, p := range slices.Backward(processes) {
		p.Kill()
		if strings.Contains(p.Log(), "DATA RACE") {
			s.Error("a process had a data race")
		}
		if log := p.Log(); s.Failed() {
			s.Logf("the log of process %d ends:\n%s", p.cmd.Process.Pid, log[max(0, len(log)-6000):])
		}
	}
}

// Must ends the test on an error.
func (s *Shop) Must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// Equal fails the test unless got prints as want.
func (s *Shop) Equal(what string, got any, want string) {
	s.Helper()
	if text := fmt.Sprint(got); text != want {
		s.Errorf("%s: got %s, want %s", what, text, want)
	}
}

// Until waits for what get returns to print as want.
func (s *Shop) Until(what string, get func() any, want string) {
	s.Helper()
	testenv.Eventually(s, func() error {
		if got := fmt.Sprint(get()); got != want {
			return fmt.Errorf("%s: got %s, want %s", what, got, want)
		}
		return nil
	})
}
