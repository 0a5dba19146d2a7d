package rig

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ordersaga/internal/app"
	"ordersaga/internal/ops/archive"
	"ordersaga/test/testenv"
)

// Backup takes one from the main process, and returns its file.
func (s *Shop) Backup() string {
	s.Helper()
	file := filepath.Join(s.TempDir(), "shop.backup")
	s.CLI(0, "backup", file)
	return file
}

// MoveTo gives later processes new, empty stores on a platform. On Kafka they keep the shop's topics, if it has any.
func (s *Shop) MoveTo(platform Platform) {
	s.Platform, s.Data, s.Database = platform, s.TempDir(), ""
	if platform.Store == "postgres" {
		s.Database = testenv.Postgres(s)
	}
	s.Flags = slices.DeleteFunc(slices.Clone(s.Flags), func(flag string) bool {
		name, _, _ := strings.Cut(flag, "=")
		return slices.Contains([]string{"--data", "--store", "--store-for", "--brokers", "--topic-prefix", "--partitions"}, name)
	})
	s.With(s.storeFlags()...)
	if platform.Kafka {
		s.useKafka()
	}
	s.Cleanup(s.end) // The processes end before their stores and topics are removed.
}

func (s *Shop) storeFlags() []string {
	return []string{"--data=" + s.Data, "--store=" + cmp.Or(s.Database, s.Platform.Store)}
}

// Restore runs the command on the shop's stores, and fails the test unless it exits with the code.
func (s *Shop) Restore(code int, file string, flags ...string) Output {
	s.Helper()
	output := Run(s, "", slices.Concat([]string{"restore", file}, s.storeFlags(), flags)...)
	if output.Code != code {
		s.Fatalf("restore exited with %d, not %d:\n%s%s", output.Code, code, output.Out, output.Err)
	}
	return output
}

// InterruptRestore ends a restore when half of the rows are committed. It leaves what a process that is killed then would.
func (s *Shop) InterruptRestore(file string) {
	s.Helper()
	opened, err := os.Open(file)
	s.Must(err)
	defer opened.Close()
	from, err := archive.NewReader(opened)
	s.Must(err)
	config, err := app.ParseFlags(s.storeFlags()...)
	s.Must(err)
	ctx, interrupt := context.WithCancel(s.Context())
	defer interrupt()
	left := from.Rows() / 2
	err = app.Restore(ctx, config.StorageConfig, from, func(rows int) {
		if left -= rows; left <= 0 {
			interrupt()
		}
	})
	if !errors.Is(err, context.Canceled) {
		s.Fatalf("the restore ended with %v", err)
	}
}
