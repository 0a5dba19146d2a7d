package main

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"ordersaga/bench/dbossaga"
	"ordersaga/bench/pace"
	"ordersaga/bench/restatesaga"
	"ordersaga/bench/scratch"
)

// measure makes one run.
type measure func(context.Context) (figures, error)

func figuresOf(result pace.Result, err error) (f figures, _ error) {
	f.PerSecond, f.Completion.P50, f.Completion.P99 = result.PerSecond, milliseconds(result.P50), milliseconds(result.P99)
	return f, err
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func (b bench) dbos(sagas, inFlight int) measure {
	return func(ctx context.Context) (figures, error) {
		return figuresOf(dbossaga.Run(ctx, dbossaga.Config{PostgresURL: b.postgres, Sagas: sagas, InFlight: inFlight}))
	}
}

// findRestate returns "" if the server is not installed.
func (b bench) findRestate() string {
	binary, err := exec.LookPath(b.restate)
	if err != nil {
		fmt.Fprintf(os.Stderr, "Restate is left out: %v. docs/design/benchmarks.md says how to install it.\n", err)
	}
	return binary
}

func onRestate(binary string, partitions, sagas int) measure {
	const inFlight = 256
	if binary == "" {
		return nil
	}
	return func(ctx context.Context) (f figures, err error) {
		err = inFolder(func(folder string) (err error) {
			config := restatesaga.Config{Binary: binary, Folder: folder, Partitions: partitions, Sagas: max(sagas, 1), InFlight: inFlight}
			f, err = figuresOf(restatesaga.Run(ctx, config))
			return err
		})
		return f, err
	}
}

// build is one binary of the product. Without one, it has no runs.
type build struct {
	bench
	path string
}

func (b build) run(m measure) measure {
	if b.path == "" {
		return nil
	}
	return m
}

// embedded measures a new server. It gets the same warm-up as the peers.
func (b build) embedded(serveFlags []string, loadFlags ...string) measure {
	return b.run(func(ctx context.Context) (f figures, err error) {
		err = inFolder(func(folder string) error {
			err := b.serve(ctx, b.path, folder, serveFlags, func(s *server) (err error) {
				if _, err = s.load(ctx, fmt.Sprint("--orders=", pace.WarmUpSagas)); err == nil {
					f, err = s.load(ctx, loadFlags...)
				}
				return err
			})
			f.BytesPerOrder = storedBytes(filepath.Join(folder, "data")) / float64(pace.WarmUpSagas+f.Completed)
			return err
		})
		return f, err
	})
}

// withHTTPProviders has the payment provider, the carrier and the shop's webhook answer at once, over signed HTTP on loopback.
func (b build) withHTTPProviders(loadFlags ...string) measure {
	return b.run(func(ctx context.Context) (figures, error) {
		provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body) // A call that fails is made again, and shows in the rate.
			_, _ = io.WriteString(w, `{"status":"ok","reference":"bench"}`)
		}))
		defer provider.Close()
		return b.embedded([]string{
			"--payment-provider", provider.URL, "--shipping-provider", provider.URL, "--webhook-url", provider.URL,
			"--signing-secret", "whsec_" + base64.StdEncoding.EncodeToString([]byte(rand.Text())),
		}, loadFlags...)(ctx)
	})
}

// onServers sends all orders to one of the instances, which share the other work.
func (b build) onServers(instances int, loadFlags ...string) measure {
	return b.run(func(ctx context.Context) (f figures, err error) {
		err = scratch.With(ctx, b.postgres, func(database string) error {
			serveFlags := []string{"--store", database, "--brokers", b.brokers, "--topic-prefix", rand.Text() + "."}
			return b.beside(ctx, instances-1, serveFlags, func() (err error) {
				f, err = b.embedded(serveFlags, loadFlags...)(ctx)
				return err
			})
		})
		return f, err
	})
}

// beside does the work while some further instances run.
func (b build) beside(ctx context.Context, instances int, serveFlags []string, work func() error) error {
	if instances == 0 {
		return work()
	}
	return inFolder(func(folder string) error {
		return b.serve(ctx, b.path, folder, serveFlags, func(*server) error { return b.beside(ctx, instances-1, serveFlags, work) })
	})
}
