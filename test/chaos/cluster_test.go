//go:build chaos

package chaos

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/provider/providertest"
	"ordersaga/test/rig"
	"ordersaga/test/testenv"
)

// ordersPerPhase is the least number of orders before the first kill, between the kills, and after the second.
const ordersPerPhase = 1000

func TestAClusterLosesItsLeadingBrokerAndThenItsPrimary(t *testing.T) {
	for _, flow := range rig.Flows {
		t.Run(string(flow), func(t *testing.T) { failOver(t, flow) })
	}
}

func failOver(t *testing.T, flow message.Flow) {
	s := &traffic{storm: &storm{stack: rig.OwnCluster(t)}}
	s.Shop = rig.New(t, rig.Servers, flow)
	s.Flags = slices.DeleteFunc(s.Flags, func(flag string) bool {
		return strings.HasPrefix(flag, "--partitions=") || strings.HasPrefix(flag, "--fraud-")
	})
	// A group's name decides its coordinator. With this prefix, one kill takes the controller and the order service's coordinator.
	topics := s.Topics()
	for topics.Coordinator("orders") != topics.Controller() {
		s.Prefix = testenv.Name() + "."
	}
	s.With("--topic-prefix=" + s.Prefix).WithAllCapabilities().Provider.Script(s.notingEnds(unreliable()))
	inFlow := []string{"--flow=" + string(flow)}
	s.launchInstances(inFlow, inFlow)
	s.checkInstances()
	s.Stock("A", 1_000_000)

	var over atomic.Bool
	var follower sync.WaitGroup
	var followed []api.Event
	var cursor string
	follower.Go(func() { followed, cursor = s.follow(&over) })
	stopBuying := s.startBuying()
	stop := func() { stopBuying(); over.Store(true); follower.Wait() }
	defer stop()

	s.runPhase("before any kill", time.Now())
	s.awaitReplication("3 replicas, 3 in sync, 2 needed")
	leader := topics.Controller()
	led := topics.LedBy(leader)
	if coordinator := topics.Coordinator("orders"); led == 0 || coordinator != leader {
		t.Fatalf("the controller is broker %d and leads %d partitions in use, and the coordinator is broker %d", leader, led, coordinator)
	}
	t.Logf("broker %d is the controller, coordinates the order service and leads %d partitions in use", leader, led)
	s.runPhase("after the broker's kill", s.killUnderTraffic(fmt.Sprint("kafka-", leader)))
	s.Equal("orders that were turned away with a broker down", s.turnedAway.Load(), "0")
	s.awaitReplication("3 replicas, 2 in sync, 2 needed")

	s.Equal("the standby", testenv.Query(t, s.Database, "SELECT string_agg(state || ' ' || sync_state, ',') FROM pg_stat_replication"), "streaming sync")
	killed := s.killUnderTraffic("postgres")
	s.stack.Run("promote")
	t.Logf("the kill and the promotion took %.1f s", time.Since(killed).Seconds())
	s.runPhase("after the primary's kill", killed)
	stop()

	report := s.Settled()
	s.checkEachOrder()
	s.Equal("orders", report.Orders["FULFILLED"]+report.Orders["CANCELLED"], fmt.Sprint(s.placed.Load()))
	s.Equal("differences from the provider", s.Differences(), "[]")
	series := s.CheckDocuments()
	rest, _ := s.ReadLog(cursor)
	followed = append(followed, rest...)
	s.CheckLog(followed)
	if whole, _ := s.ReadLog(""); !slices.EqualFunc(whole, followed, func(a, b api.Event) bool { return a.ID == b.ID }) {
		t.Errorf("the follower's %d events are not the log's %d in their order", len(followed), len(whole))
	}
	s.checkInstances()
	t.Logf("orders %v, %d returns, documents %v, %d events", report.Orders, s.admitted.Load(), series, len(followed))
}

func (s *storm) awaitReplication(want string) {
	s.Helper()
	s.Until("the partitions", func() any { return s.Topics().Replication("__consumer_offsets") }, "["+want+"]")
}

// killUnderTraffic kills a server while the provider has taken money that the shop has yet to hear of. It returns the time of the kill.
func (s *traffic) killUnderTraffic(server string) time.Time {
	charges := s.Provider.Hold(call.Charge, providertest.AfterActing)
	defer charges.Open()
	charges.AwaitAtLeast(10)
	before := time.Now()
	s.stack.Run("kill", server)
	open := s.openOf(before)
	if open == 0 {
		s.Fatalf("no order was in flight when %s was killed", server)
	}
	s.Logf("%s was killed with %d orders in flight", server, open)
	return before
}

// checkInstances holds that the instances are ready, and have not logged the database's password.
func (s *storm) checkInstances() {
	address, err := url.Parse(s.Database)
	s.Must(err)
	password, _ := address.User.Password()
	for i, instance := range s.instances {
		if strings.Contains(instance.Ready().Log(), password) {
			s.Errorf("instance %d has logged the database's password", i)
		}
	}
}

// The brokers have Kafka's own defaults here, with which a new topic would have one replica.
func TestAClusterWithABrokerDownGivesNewTopicsThreeReplicas(t *testing.T) {
	stack := rig.OwnCluster(t, "default.replication.factor=1", "min.insync.replicas=1")
	s := rig.New(t, rig.Servers, message.Choreography)
	s.Topics().Coordinator("orders") // Kafka creates the topic of the groups' offsets only while all three brokers are up.
	stack.Run("kill", "kafka-1")
	s.Start()
	s.Stock("A", 1000)
	s.Rush(50, oneA)
	s.Equal("orders", s.Settled().Orders, "map[CANCELLED:0 FULFILLED:50]")
	stack.Run("start", "kafka-1")
	s.Until("the partitions", func() any { return s.Topics().Replication() }, "[3 replicas, 3 in sync, 2 needed]")
}
