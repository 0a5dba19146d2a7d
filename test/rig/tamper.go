package rig

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"time"

	"github.com/ncruces/go-sqlite3"

	"ordersaga/test/testenv"
)

// Tamper runs SQL on a service's database, behind the product's back.
func (s *Shop) Tamper(service, sql string) {
	s.Helper()
	if s.Database != "" {
		testenv.SQL(s, s.Database, "SET search_path = "+service+"; "+sql)
		return
	}
	conn := s.openSQLite(service)
	defer conn.Close()
	s.Must(conn.Exec(sql))
}

func (s *Shop) openSQLite(service string) *sqlite3.Conn {
	s.Helper()
	conn, err := sqlite3.Open(filepath.Join(s.Data, service+".db"))
	s.Must(err)
	s.Must(conn.BusyTimeout(30 * time.Second))
	return conn
}

// Query returns the first cell of a query's answer from an embedded shop's database, or "".
func (s *Shop) Query(service, sql string) string {
	s.Helper()
	conn := s.openSQLite(service)
	defer conn.Close()
	statement, _, err := conn.Prepare(sql)
	s.Must(err)
	defer statement.Close()
	statement.Step()
	s.Must(statement.Err())
	return statement.ColumnText(0)
}

// Lock keeps every writer from an embedded shop's database, until the returned function is called.
func (s *Shop) Lock(service string) (unlock func()) {
	s.Helper()
	conn := s.openSQLite(service)
	s.Must(conn.Exec("BEGIN EXCLUSIVE"))
	return func() { s.Must(conn.Close()) }
}

// Inject has a value delivered on the orders topic of a shop without Kafka, as if another program had written it.
func (s *Shop) Inject(value string) {
	s.Helper()
	s.InjectAt(time.Now(), value)
}

// InjectAt is Inject for a record that was written at another time.
func (s *Shop) InjectAt(at time.Time, value string) {
	s.Helper()
	line := fmt.Sprintf(`{"record":{"topic":"orders","value":%q}}`, base64.StdEncoding.EncodeToString([]byte(value)))
	createdAt := fmt.Sprint(at.UnixMicro())
	if s.Database != "" {
		createdAt = "'" + at.Format(time.RFC3339Nano) + "'"
	}
	s.Tamper("orders", fmt.Sprintf("INSERT INTO outbox (created_at, messages, payload) VALUES (%s, 1, '%s')", createdAt, line))
}
