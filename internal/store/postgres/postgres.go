// Package postgres is the dialect for PostgreSQL: a schema per service, shared by all its instances.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"ordersaga/internal/store"
	"ordersaga/internal/store/sqlstore"
)

const (
	// readers bounds the snapshots open at once. The writer and the relay each have a connection of
	// their own besides, so nothing can starve them.
	readers        = 2
	connectTimeout = 5 * time.Second
)

// limits say how long one session may hold up others.
type limits struct {
	// silence is how long a writer or relay may keep its locks without a word to the server.
	silence time.Duration
	// lockWait is how long a statement waits for a lock before it looks for a frozen holder.
	lockWait time.Duration
}

// Open connects to the database at url, and migrates the schema that is named after the service.
func Open(ctx context.Context, url string, schema store.Schema) (*sqlstore.Store, error) {
	return open(ctx, url, schema, limits{silence: 10 * time.Second, lockWait: time.Second})
}

func open(ctx context.Context, url string, schema store.Schema, limits limits) (*sqlstore.Store, error) {
	config, err := parse(url)
	if err != nil {
		return nil, err
	}
	maps.Copy(config.ConnConfig.RuntimeParams, planning)
	config.ConnConfig.RuntimeParams["search_path"] = sqlstore.Quote(schema.Service)

	d := &dialect{service: schema.Service, limits: limits}
	connect := func(role string, size int32, settings map[string]string) *pgxpool.Pool {
		own := config.Copy()
		own.MaxConns, own.MinConns, own.MinIdleConns = size, 0, 0
		own.ConnConfig.RuntimeParams["application_name"] = application(d.service, role)
		own.ConnConfig.RuntimeParams[sessionSetting] = application(d.service, role)
		maps.Copy(own.ConnConfig.RuntimeParams, settings)
		pool, failure := pgxpool.NewWithConfig(ctx, own)
		err = errors.Join(err, failure)
		return pool
	}
	d.writer = connect(writerRole, 1, limits.settings("on"))
	d.relay = connect(relayRole, 1, limits.settings("off"))
	// A frozen reader holds up nobody, but would keep vacuum from the outbox.
	d.readers = connect(readerRole, readers, map[string]string{"idle_in_transaction_session_timeout": "1min"})
	if err != nil {
		return nil, err
	}
	return sqlstore.Open(ctx, d, schema)
}

// parse never quotes the URL: in a malformed one there is no telling which part is the password.
func parse(url string) (*pgxpool.Config, error) {
	_, rest, _ := strings.Cut(url, "://")
	at := strings.LastIndex(rest, "@")
	config, err := pgxpool.ParseConfig(url)
	if err != nil || at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return nil, errors.New("the PostgreSQL URL is not valid: write postgres://USER:PASSWORD@HOST:PORT/DATABASE, " +
			"percent-encode any @ / ? # or % inside a part, and check its options and the files that they name")
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	config.ConnConfig.RuntimeParams["client_encoding"] = "UTF8"
	config.AfterConnect = func(_ context.Context, conn *pgx.Conn) error {
		// Any other would refuse some customers' text as bad data.
		if encoding := conn.PgConn().ParameterStatus("server_encoding"); encoding != "UTF8" && encoding != "SQL_ASCII" {
			return fmt.Errorf("the database's encoding is %s; create it with ENCODING 'UTF8'", encoding)
		}
		return nil
	}
	return config, nil
}

// planning leaves the planner only walks along an index. So a statement is planned once, and a plan
// made for an empty table is still right for a large one.
var planning = map[string]string{
	"plan_cache_mode": "force_generic_plan", "jit": "off", "max_parallel_workers_per_gather": "0",
	"enable_seqscan": "off", "enable_bitmapscan": "off", "enable_sort": "off", "enable_incremental_sort": "off",
}

func (l limits) settings(synchronousCommit string) map[string]string {
	return map[string]string{
		"synchronous_commit":                  synchronousCommit,
		"idle_in_transaction_session_timeout": fmt.Sprint(l.silence.Milliseconds()),
		"lock_timeout":                        fmt.Sprint(l.lockWait.Milliseconds()),
	}
}

type dialect struct {
	service                string
	limits                 limits
	writer, relay, readers *pgxpool.Pool
}

// The roles of a service's connections.
const (
	writerRole = "writer"
	relayRole  = "relay"
	readerRole = "reader"
)

// application names a connection, or an advisory lock. Instances of different releases must agree on it.
func application(service, role string) string { return "ordersaga " + service + " " + role }

func (d *dialect) Syntax() sqlstore.Syntax { return Syntax }

func (d *dialect) Begin(ctx context.Context, mode sqlstore.Mode) (sqlstore.Session, error) {
	// Each statement of such a transaction sees all that was committed while it waited for a lock.
	const begin = "BEGIN ISOLATION LEVEL READ COMMITTED"
	pool, opening := d.writer, []statement{{sql: begin}}
	switch mode {
	case sqlstore.Snapshot:
		pool, opening = d.readers, []statement{{sql: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"}}
	case sqlstore.Relay:
		pool, opening = d.relay, append(opening, d.takeTurn("relay"))
	case sqlstore.Migrate:
		opening = append(opening, statement{sql: "SET LOCAL lock_timeout = 0"}, d.takeTurn("migration"), d.createSchema())
	case sqlstore.Write:
	}
	conn, err := pool.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	return &session{dialect: d, mode: mode, conn: conn, queued: opening}, nil
}

func (d *dialect) Close() error {
	d.readers.Close()
	d.relay.Close()
	d.writer.Close()
	return nil
}
