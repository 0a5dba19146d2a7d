package sqlite

import (
	"context"
	"errors"
	"fmt"
	"slices"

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
	if set.Verb == sqlstore.Update && len(set.Table.Columns) <= maxColumns {
		return c.updateChangedColumns(set)
	}
	write, err := c.newRowWriter(set.SQL, set.Table, set.Positions)
	for i := 0; i < len(set.Rows) && err == nil; i++ {
		if err = write(set.Rows[i]); set.Verb == sqlstore.Insert {
			c.recent.put(set.Table, set.Rows[i])
		} else if set.Verb != sqlstore.Append {
			c.recent.drop(set.Table, set.Rows[i][0].Text)
		}
	}
	return err
}

// updateChangedColumns sets no column to the value that it has, since SQLite would rewrite its indexes all the same.
func (c *connection) updateChangedColumns(set sqlstore.WriteSet) (err error) {
	settable, writers := set.Positions[:len(set.Positions)-1], map[columnSet]func(store.Row) error{}
	for _, row := range set.Rows {
		changed := c.recent.update(set.Table, row, settable)
		if changed == 0 {
			continue
		}
		if writers[changed] == nil {
			positions := append(slices.DeleteFunc(slices.Clone(settable), func(p int) bool { return changed&(1<<p) == 0 }), 0)
			if writers[changed], err = c.newRowWriter(c.updateOf(set.Table, changed, positions), set.Table, positions); err != nil {
				return err
			}
		}
		if err := writers[changed](row); err != nil {
			return err
		}
	}
	return nil
}

type update struct {
	table   *store.Spec
	columns columnSet
}

// updateOf spells each statement once. A table's rows change in few ways, so there are few.
func (c *connection) updateOf(table *store.Spec, columns columnSet, positions []int) string {
	if c.updates[update{table, columns}] == "" {
		c.updates[update{table, columns}] = writeStatement(sqlstore.Update, table, positions)
	}
	return c.updates[update{table, columns}]
}

// newRowWriter returns a function that runs a statement on a row's values at the positions.
func (c *connection) newRowWriter(sql string, table *store.Spec, positions []int) (func(store.Row) error, error) {
	statement, err := c.prepare(sql)
	var previous store.Row
	return func(row store.Row) error {
		for i, position := range positions {
			if previous != nil && previous[position] == row[position] {
				continue // The parameter is still bound to this value from the previous row.
			}
			if err := bind(statement, i+1, &table.Columns[position], row[position]); err != nil {
				return err
			}
		}
		previous = row
		return statement.Exec()
	}, err
}
