// Package scratch makes databases that last for one run, so that no run inherits another's rows or bloat.
package scratch

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// Prefix begins the name of every such database.
const Prefix = "bench_"

const dropTimeout = 30 * time.Second

// With calls use with the URL of a new database on the server, and drops it afterwards, also if ctx has ended.
func With(ctx context.Context, server string, use func(database string) error) error {
	address, err := url.Parse(server)
	if err != nil || address.Host == "" { // pgx would read an empty URL as whichever server is local.
		return errors.New("the PostgreSQL URL must name a host")
	}
	name := Prefix + strings.ToLower(rand.Text())
	if err := administer(ctx, server, "CREATE DATABASE "+name); err != nil {
		return err
	}
	address.Path = "/" + name
	err = use(address.String())
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), dropTimeout)
	defer cancel()
	return errors.Join(err, administer(ctx, server, "DROP DATABASE "+name+" WITH (FORCE)"))
}

func administer(ctx context.Context, server, statement string) error {
	conn, err := pgx.Connect(ctx, server)
	if err == nil {
		_, err = conn.Exec(ctx, statement)
		err = errors.Join(err, conn.Close(ctx))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", statement, err)
	}
	return nil
}
