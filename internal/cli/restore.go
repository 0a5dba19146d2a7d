package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"ordersaga/internal/app"
	"ordersaga/internal/ops/archive"
)

type restoreCommand struct {
	File    string            `arg:"" help:"An archive that backup has made."`
	Storage app.StorageConfig `embed:""`
	JSON    bool              `help:"Print the result as JSON."`
}

func (restoreCommand) Help() string {
	return `The stores must be empty, and may be of another kind than those that were backed up.
Stop the old deployment, and then start serve with the same --data, --store and --store-for.

Examples:

  ordersaga restore shop.backup --data /var/lib/ordersaga
  ordersaga restore shop.backup --store postgres://shop@db/shop`
}

func (c *restoreCommand) Run(ctx context.Context, streams Streams) error {
	if info, err := os.Stat(c.File); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s must be a file, since it is checked to its end before it is loaded", c.File)
	}
	file, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	from, size, err := openVerified(file)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	progress := newProgress(streams.Err, "restoring rows", from.Rows())
	err = app.Restore(ctx, c.Storage, from, progress.add)
	progress.end()
	if err != nil && ctx.Err() != nil {
		return errors.New("the restore was interrupted; run it again before starting a server on these stores")
	} else if err != nil {
		return err
	}
	fmt.Fprintf(streams.Err, "Every change since %s is lost. Start serve, and send the orders and requests since then again, "+
		"with their first idempotency keys.\n", from.TakenAt.UTC().Format(time.RFC3339))
	summary := summarize(c.File, size, &from.Manifest)
	return show(streams.Out, c.JSON, summary, summary.draw)
}

// openVerified checks the whole file first, so that a damaged one touches no store.
func openVerified(file *os.File) (from *archive.Reader, size int64, err error) {
	if err := archive.Verify(file); err != nil {
		return nil, 0, err
	}
	if size, err = file.Seek(0, io.SeekCurrent); err != nil {
		return nil, 0, err
	}
	from, err = archive.NewReader(io.NewSectionReader(file, 0, size))
	return from, size, err
}
