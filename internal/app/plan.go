package app

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/iso4217"
	"ordersaga/internal/service"
	"ordersaga/internal/store"
)

// ops is the service that has no database of its own, and opens everyone else's.
const ops = "ops"

// The stores that are named, and not given by URL.
const (
	sqliteStore = "sqlite"
	memoryStore = "memory"
	duckdbStore = "duckdb"
)

func isPostgres(choice string) bool {
	return strings.HasPrefix(choice, "postgres://") || strings.HasPrefix(choice, "postgresql://")
}

func serviceNames() []string {
	var names []string
	for _, schema := range service.Schemas {
		names = append(names, schema.Service)
	}
	return append(names, ops)
}

// plan is a Config that has been checked, with what follows from it.
type plan struct {
	Config
	steps saga.Plan
	// opens is the databases that the process opens.
	opens []opening
}

type opening struct {
	schema store.Schema
	store  string
	// runs is false for a service that is open only for ops.
	runs bool
}

func (p *plan) runs(name string) bool { return slices.Contains(p.Services, name) }

// newPlan refuses a configuration that is wrong, or that would silently lose work.
func newPlan(config Config) (*plan, error) {
	p := &plan{Config: config}
	if len(p.Services) == 0 {
		p.Services = serviceNames()
	}
	for _, name := range slices.Concat(p.Services, p.AdoptStore) {
		if !slices.Contains(serviceNames(), name) {
			return nil, fmt.Errorf("there is no service %q; there are %s", name, strings.Join(serviceNames(), ", "))
		}
	}
	return p, errors.Join(p.checkRanges(), p.checkAccess(), p.checkProviders(), p.chooseSteps(), p.chooseStores())
}

func (p *plan) checkRanges() error {
	var problems []error
	require := func(holds bool, problem string) {
		if !holds {
			problems = append(problems, errors.New(problem))
		}
	}
	_, known := iso4217.Find(p.Currency)
	require(known, "--currency must be an ISO 4217 code, such as USD")
	require(p.OrderTimeout > 0, "--order-timeout must be more than 0")
	require(p.ProviderTimeout > 0, "--provider-timeout must be more than 0")
	require(p.StallAfter > 0, "--stall-after must be more than 0")
	require(p.WorkerPoolSize > 0, "--worker-pool-size must be at least 1")
	require(p.paymentRate() >= 0, "--payment-rate must not be negative")
	require(p.Partitions > 0, "--partitions must be at least 1")
	require(p.MaxOpenOrders >= 0, "--max-open-orders must not be negative")
	require(p.FraudMaxOrders >= 0 && p.FraudWindow >= 0, "--fraud-max-orders and --fraud-window must not be negative")
	require(p.SimulatedLatency >= 0, "--simulated-latency must not be negative")
	share := func(rate float64) bool { return rate >= 0 && rate <= 1 }
	require(share(p.PaymentFailureRate), "--payment-failure-rate must be from 0 to 1")
	require(share(p.InventoryFailureRate), "--inventory-failure-rate must be from 0 to 1")
	require(share(p.ShippingFailureRate), "--shipping-failure-rate must be from 0 to 1")
	return errors.Join(problems...)
}

func (p *plan) checkAccess() error {
	switch _, _, malformed := net.SplitHostPort(p.Listen); {
	case malformed != nil:
		return errors.New("--listen must be HOST:PORT, such as 127.0.0.1:6080")
	case !api.IsLoopback(p.Listen) && (p.APIToken == "" || p.AdminToken == ""):
		return fmt.Errorf("--listen %s is not a loopback address, so it needs both --api-token and --admin-token", p.Listen)
	case p.APIToken != "" && p.APIToken == p.AdminToken:
		return errors.New("--api-token and --admin-token must differ")
	}
	return nil
}

func (p *plan) chooseSteps() error {
	for step := range strings.SplitSeq(p.Steps, ",") {
		p.steps = append(p.steps, message.Step(strings.TrimSpace(step)))
	}
	switch {
	case slices.Equal(p.steps, saga.ReserveFirst()):
	case !slices.Equal(p.steps, saga.ChargeFirst()):
		return errors.New("--steps must be inventory,payment,shipping or payment,inventory,shipping")
	case p.Flow != message.Orchestration:
		return errors.New("--steps payment,inventory,shipping needs --flow orchestration")
	}
	return nil
}

func (p *plan) chooseStores() error {
	choices := map[string]string{}
	for _, schema := range service.Schemas {
		choices[schema.Service] = p.Store
	}
	last := ""
	for _, override := range p.StoreFor {
		name, choice, _ := strings.Cut(override, "=")
		switch _, known := choices[name]; {
		case known:
			choices[name], last = choice, name
		case isPostgres(choices[last]) && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz") != "":
			choices[last] += "," + override // The comma was part of a URL, such as between its hosts.
		default:
			// The text is not repeated: it may hold a password.
			return errors.New("--store-for must be SERVICE=STORE, for a service that has a database, such as audit=duckdb")
		}
	}
	for _, schema := range service.Schemas {
		o := opening{schema: schema, store: choices[schema.Service], runs: p.runs(schema.Service)}
		if err := p.checkStore(o, choices); err != nil {
			return err
		}
		if o.runs || p.runs(ops) {
			p.opens = append(p.opens, o)
		}
	}
	return nil
}

func (p *plan) checkStore(o opening, choices map[string]string) error {
	name := o.schema.Service
	switch {
	case !o.runs && len(p.Brokers) == 0:
		return fmt.Errorf("without --brokers messages stay inside the process, so it must run every service, or %s would miss them", name)
	case !o.runs && !p.runs(ops):
	case !isPostgres(o.store) && !slices.Contains([]string{sqliteStore, memoryStore, duckdbStore}, o.store):
		return fmt.Errorf("the store of %s must be sqlite, memory, duckdb or a postgres:// URL", name)
	case o.store == memoryStore && len(p.Brokers) > 0:
		return fmt.Errorf("%s cannot use the memory store with --brokers: Kafka would remember its offsets while a restart forgot the work behind them", name)
	case o.store == duckdbStore && !o.runs:
		return fmt.Errorf("only one process can open a DuckDB file, so ops must run in the same process as %s", name)
	case service.InSaga(name) && (o.store == memoryStore) != (choices["orders"] == memoryStore):
		return fmt.Errorf("orders and %s must both use the memory store or neither: a restart would forget half of each order", name)
	}
	return nil
}
