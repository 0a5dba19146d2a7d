package sqlite

import (
	"context"
	"errors"
	"fmt"

	"github.com/ncruces/go-sqlite3"

	"ordersaga/internal/store"
	"ordersaga/internal/store/sqlstore"
)

func (c *connection) Save(_ context.Context, set sqlstore.WriteSet) error {
	err := c.runForEachRow(set)
	switch {
	case errors.Is(err, sqlite3.CONSTRAINT_PRIMARYKEY):
		return fmt.Errorf("%w: %w", store.ErrConflict, err)
	case errors.Is(err, sqlite3.CONSTRAINT), errors.Is(err, sqlite3.TOOBIG):
		return fmt.Errorf("%w: %w", store.ErrBadData, err)
	}
	return err
}

func (c *connection) runForEachRow(set sqlstore.WriteSet) error {
	statement, err := c.prepare(set.SQL)
	if err != nil {
		return err
	}
	for _, row := range set.Rows {
		for i, position := range set.Positions {
			if err := bind(statement, i+1, &set.Table.Columns[position], row[position]); err != nil {
				return err
			}
		}
		if err := statement.Exec(); err != nil {
			return err
		}
	}
	return nil
}
