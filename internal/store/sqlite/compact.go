package sqlite

import (
	"context"
	"errors"

	"ordersaga/internal/store"
	"ordersaga/internal/store/sqlstore"
)

// Compact implements sqlstore.Compactor. The pragma secure_delete would slow every commit, and
// would not clear the pages that were freed before it was set.
func (d *dialect) Compact(ctx context.Context) error {
	c, err := d.writer.acquire(ctx)
	if err != nil {
		return err
	}
	defer d.writer.release(c)
	if err := c.open(); err != nil {
		return err
	}
	if err := c.Exec(ctx, "VACUUM"); err != nil {
		return err
	}
	// Closing would empty the write-ahead log too, but only if no other process has the database open.
	busy, err := c.Query(ctx, sqlstore.Select{SQL: "PRAGMA wal_checkpoint(TRUNCATE)", Columns: []store.Column{{Kind: store.KindInt}}})
	if err == nil && busy[0][0].Int != 0 {
		return errors.New("another process is reading the write-ahead log; end it, then start and stop the server again")
	}
	return err
}
