package rig

import (
	"encoding/base64"
	"fmt"
	"path/filepath"

	"github.com/ncruces/go-sqlite3"

	"ordersaga/internal/testenv"
)

// Tamper runs SQL on a service's database, behind the product's back.
func (s *Shop) Tamper(service, sql string) {
	s.Helper()
	if s.Database != "" {
		testenv.SQL(s, s.Database, "SET search_path = "+service+"; "+sql)
		return
	}
	conn, err := sqlite3.Open(filepath.Join(s.Data, service+".db"))
	s.Must(err)
	defer conn.Close()
	s.Must(conn.Exec("PRAGMA busy_timeout=30000; " + sql))
}

// Inject has a value delivered on the orders topic of an embedded shop, as if another program had written it.
func (s *Shop) Inject(value string) {
	s.Helper()
	line := fmt.Sprintf(`{"record":{"topic":"orders","value":%q}}`, base64.StdEncoding.EncodeToString([]byte(value)))
	s.Tamper("orders", "INSERT INTO outbox (messages, payload) VALUES (1, '"+line+"')")
}
