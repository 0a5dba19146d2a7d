package testenv

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// PgBouncer starts a real one before a database, and returns the database's URL by way of it. It has PgBouncer's
// defaults, which are session mode and a pool of 20, except for the settings, such as "default_pool_size = 5".
func PgBouncer(t testing.TB, database string, settings ...string) string {
	t.Helper()
	program, listen := Tool(t, "pgbouncer"), FreeAddress(t)
	address, err := url.Parse(database)
	if err != nil {
		t.Fatal("the database's address is not a URL")
	}
	password, _ := address.User.Password()
	host, port, _ := net.SplitHostPort(listen)
	if os.Geteuid() == 0 { // PgBouncer refuses to run as root. It reads its file before it changes user.
		settings = append(settings, "user = nobody")
	}
	file := filepath.Join(t.TempDir(), "pgbouncer.ini")
	text := fmt.Sprintf("[databases]\n%s = host=%s port=%s user=%s password=%s\n"+
		"[pgbouncer]\nlisten_addr = %s\nlisten_port = %s\nunix_socket_dir =\nauth_type = any\n%s\n",
		address.Path[1:], address.Hostname(), address.Port(), address.User.Username(), password, host, port, strings.Join(settings, "\n"))
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	var log strings.Builder
	pooler := exec.Command(program, file)
	pooler.Stderr = &log
	if err := pooler.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_, _ = pooler.Process.Kill(), pooler.Wait() // Both only report that it has been killed.
		if text := log.String(); t.Failed() {
			t.Logf("PgBouncer's log ends:\n%s", text[max(0, len(text)-2000):])
		}
	})
	Eventually(t, func() error {
		conn, err := net.Dial("tcp", listen)
		if err != nil {
			return err
		}
		return conn.Close()
	})
	address.Host = listen
	return address.String()
}
