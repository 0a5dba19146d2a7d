//go:build duckdb

package duckdb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/duckdb/duckdb-go/v2"
	"golang.org/x/sync/semaphore"

	"ordersaga/internal/store"
	"ordersaga/internal/store/sqlstore"
)

type session struct {
	dialect       *dialect
	conn          *sql.Conn
	slots         *semaphore.Weighted
	inTransaction bool
}

func (s *session) Exec(ctx context.Context, sql string) error {
	_, err := s.conn.ExecContext(ctx, sql)
	return classify(err)
}

func (s *session) Query(ctx context.Context, query sqlstore.Select) ([]store.Row, error) {
	values := make([]any, len(query.Args))
	for i, arg := range query.Args {
		values[i] = toDriver(&store.Column{Kind: arg.Kind}, arg.Value)
	}
	return s.query(ctx, query.SQL, values, query.Columns, query.MaxBytes)
}

func (s *session) Load(ctx context.Context, table *store.Spec, keys []string, maxBytes int) ([]store.Row, error) {
	sql := fmt.Sprintf("SELECT %s FROM %s WHERE %s IN (SELECT unnest($1::VARCHAR[]))",
		sqlstore.List(table, sqlstore.Every(table), "%[1]s"), sqlstore.Quote(table.Name), sqlstore.Quote(table.Columns[0].Name))
	return s.query(ctx, sql, []any{keys}, table.Columns, maxBytes)
}

func (s *session) query(ctx context.Context, sql string, args []any, columns []store.Column, maxBytes int) ([]store.Row, error) {
	result, err := s.conn.QueryContext(ctx, sql, args...)
	if err != nil {
		return nil, classify(err)
	}
	defer result.Close()
	scanned, targets := make([]scannedValue, len(columns)), make([]any, len(columns))
	for i := range scanned {
		targets[i] = &scanned[i]
	}
	var rows []store.Row
	for size := 0; !store.Full(size, maxBytes) && result.Next(); {
		if err := result.Scan(targets...); err != nil {
			return nil, err
		}
		row := make(store.Row, len(scanned))
		for i := range scanned {
			row[i] = store.Value(scanned[i])
		}
		rows, size = append(rows, row), size+store.Size(row)
	}
	return rows, classify(result.Err())
}

func (s *session) Save(ctx context.Context, set sqlstore.WriteSet) error {
	return classify(s.write(ctx, set))
}

var appenderTypes = map[store.Kind]duckdb.Type{
	store.KindText: duckdb.TYPE_VARCHAR, store.KindInt: duckdb.TYPE_BIGINT, store.KindTime: duckdb.TYPE_TIMESTAMP,
}

// write runs a statement that reads its rows from the table "given", which an appender fills.
func (s *session) write(ctx context.Context, set sqlstore.WriteSet) (err error) {
	table, positions := set.Table, set.Positions
	names, types := make([]string, len(positions)), make([]duckdb.TypeInfo, len(positions))
	for i, position := range positions {
		names[i] = table.Columns[position].Name
		if types[i], err = duckdb.NewTypeInfo(appenderTypes[table.Columns[position].Kind]); err != nil {
			return err
		}
	}
	return s.conn.Raw(func(raw any) error {
		conn, _ := raw.(driver.Conn) // The appender refuses anything else.
		appender, err := duckdb.NewQueryAppender(conn, set.SQL, "given", types, names)
		if err != nil {
			return err
		}
		values := make([]driver.Value, len(positions))
		for _, row := range set.Rows {
			for i, position := range positions {
				values[i] = toDriver(&table.Columns[position], row[position])
			}
			if err := appender.AppendRow(values...); err != nil {
				return errors.Join(err, appender.Clear(), appender.Close())
			}
		}
		return appender.CloseWithCancel(ctx)
	})
}

func (s *session) DeleteFromOutbox(ctx context.Context, ids []int64) error {
	if err := s.dialect.writer.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.dialect.writer.Release(1)
	// With one writer, ids commit in order, so the rows that were read are all those up to the last.
	_, err := s.conn.ExecContext(ctx, "DELETE FROM outbox WHERE id <= $1", ids[len(ids)-1])
	return err
}

func (s *session) End(ctx context.Context, commit bool) (err error) {
	defer s.slots.Release(1)
	if s.inTransaction {
		ending := "ROLLBACK"
		if commit {
			ending = "COMMIT"
		}
		if err = s.Exec(context.WithoutCancel(ctx), ending); err != nil {
			// The transaction may still be open, so the connection must not be used again.
			_ = s.conn.Raw(func(any) error { return driver.ErrBadConn })
			return err
		}
	}
	return s.conn.Close()
}

func toDriver(column *store.Column, value store.Value) driver.Value {
	switch {
	case column.Null(value):
		return nil
	case column.Kind == store.KindText:
		return value.Text
	case column.Kind == store.KindTime:
		return time.UnixMicro(value.Int).UTC()
	}
	return value.Int
}

type scannedValue store.Value

// Scan implements sql.Scanner.
func (c *scannedValue) Scan(source any) error {
	switch value := source.(type) {
	case nil:
		*c = scannedValue{}
	case string:
		*c = scannedValue{Text: value}
	case int64:
		*c = scannedValue{Int: value}
	case time.Time:
		*c = scannedValue{Int: value.UnixMicro()}
	default:
		return fmt.Errorf("a column holds a %T", source)
	}
	return nil
}

func classify(err error) error {
	failure, found := errors.AsType[*duckdb.Error](err)
	if !found {
		return err
	}
	// The appender's errors have no type of their own, so their text is checked too.
	breaksConstraint := failure.Type == duckdb.ErrorTypeConstraint || strings.Contains(failure.Msg, "constraint failed")
	doesNotFit := failure.Type == duckdb.ErrorTypeConversion || failure.Type == duckdb.ErrorTypeOutOfRange
	switch {
	case strings.Contains(strings.ToLower(failure.Msg), "duplicate key"):
		return fmt.Errorf("%w: %w", store.ErrConflict, err)
	case breaksConstraint, doesNotFit:
		return fmt.Errorf("%w: %w", store.ErrBadData, err)
	}
	return err
}
