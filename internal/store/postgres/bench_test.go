package postgres

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"ordersaga/internal/store"
	"ordersaga/internal/store/storetest"
	"ordersaga/test/testenv"
)

// BenchmarkInsertLockUpdate does what a service does to a batch of rows over their life, in two durable commits.
func BenchmarkInsertLockUpdate(b *testing.B) {
	for _, size := range []int{1, 1000} {
		b.Run(fmt.Sprint("rows=", size), func(b *testing.B) {
			ctx, table := b.Context(), storetest.Schema.Tables[0]
			s, err := Open(ctx, testenv.Postgres(b), storetest.Schema)
			if err != nil {
				b.Fatal(err)
			}
			defer s.Close()
			tags := `["` + strings.Repeat("x", 250) + `"]` // This is about the size of a purchase.
			rows, keys, serial := make([]store.Row, size), make([]string, size), 0
			insert := func(tx store.Tx) error { return tx.Write(ctx, []store.Change{{Table: table, Inserts: rows}}) }
			update := func(tx store.Tx) error {
				locked, err := tx.Lock(ctx, table, keys)
				return errors.Join(err, tx.Write(ctx, []store.Change{{Table: table, Updates: locked}}))
			}
			b.ReportAllocs()
			for b.Loop() {
				now := time.Now().UnixMicro()
				for i := range rows {
					serial++
					keys[i] = fmt.Sprintf("%036d", serial)
					rows[i] = store.Row{{Text: keys[i]}, {Text: "customer"}, {}, {Int: int64(serial)}, {Int: now}, {Text: tags}}
				}
				if err := errors.Join(s.Update(ctx, insert), s.Update(ctx, update)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
