package sqlstore

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"ordersaga/internal/store"
)

// Quote makes a name from a table description safe from being read as a keyword.
func Quote(name string) string { return `"` + name + `"` }

// List formats each of the columns at the positions, and joins them with commas.
// The format's %[1]s is the quoted name, and its %[2]d counts from 1.
func List(table *store.Spec, positions []int, format string) string {
	items := make([]string, len(positions))
	for i, position := range positions {
		items[i] = fmt.Sprintf(format, Quote(table.Columns[position].Name), i+1)
	}
	return strings.Join(items, ", ")
}

// PerTable remembers what build makes of each table.
func PerTable[T any](build func(*store.Spec) *T) func(*store.Spec) *T {
	var built sync.Map
	return func(table *store.Spec) *T {
		known, found := built.Load(table)
		if !found {
			known, _ = built.LoadOrStore(table, build(table))
		}
		return known.(*T)
	}
}

func positions(table *store.Spec, keep func(store.Column) bool) []int {
	var kept []int
	for i, column := range table.Columns {
		if keep(column) {
			kept = append(kept, i)
		}
	}
	return kept
}

// Every returns the positions of all columns.
func Every(table *store.Spec) []int { return positions(table, func(store.Column) bool { return true }) }

// Inserted returns the positions of the columns that an insert gives.
func Inserted(table *store.Spec) []int {
	return positions(table, func(c store.Column) bool { return c.Kind != store.KindSerial })
}

// Updated returns the positions of the columns that an update sets.
func Updated(table *store.Spec) []int {
	return positions(table, func(c store.Column) bool { return !c.Fixed })
}

// selectRange builds a query. Values are always parameters.
func selectRange(syntax Syntax, table *store.Spec, query store.Query) Select {
	var args []Arg
	parameter := func(kind store.Kind, value store.Value) string {
		args = append(args, Arg{Kind: kind, Value: value})
		return "$" + strconv.Itoa(len(args))
	}
	order := table.Order(query.Index)
	var conditions []string
	if first := table.Columns[order[0]]; first.Optional {
		conditions = append(conditions, Quote(first.Name)+" IS NOT NULL")
	}
	// Columns that a condition pins are left out of the cursor's comparison. That, and its coming
	// before looser bounds on the same column, lets every planner seek straight to it.
	pinned := 0
	for pinned < len(order)-1 && slices.ContainsFunc(query.Where, func(c store.Condition) bool {
		return c.Operator == store.Equal && c.Column == table.Columns[order[pinned]].Name
	}) {
		pinned++
	}
	comparison, direction := ">", "%[1]s"
	if query.Descending {
		comparison, direction = "<", "%[1]s DESC"
	}
	if query.After != nil {
		var values []string
		for i := pinned; i < len(order); i++ {
			values = append(values, parameter(table.Columns[order[i]].Kind, query.After[i]))
		}
		conditions = append(conditions, fmt.Sprintf("(%s) %s (%s)", List(table, order[pinned:], "%[1]s"), comparison, strings.Join(values, ", ")))
	}
	for _, c := range query.Where {
		column := table.Columns[table.Position(c.Column)]
		value := parameter(column.Kind, c.Value)
		if syntax.Pin != nil && query.Index != nil && c.Operator == store.Equal && c.Column == query.Index.Columns[0] {
			conditions = append(conditions, syntax.Pin(column, value))
		} else {
			conditions = append(conditions, Quote(c.Column)+" "+string(c.Operator)+" "+value)
		}
	}

	selected := make([]string, len(table.Columns))
	for i, column := range table.Columns {
		if selected[i] = Quote(column.Name); column.Name == query.Omit {
			selected[i] = "NULL AS " + selected[i]
		}
	}
	sql := "SELECT " + strings.Join(selected, ", ") + " FROM " + Quote(table.Name)
	if query.Index != nil && syntax.IndexHint != "" {
		sql += " " + fmt.Sprintf(syntax.IndexHint, Quote(query.Index.Name))
	}
	if len(conditions) > 0 {
		sql += " WHERE " + strings.Join(conditions, " AND ")
	}
	sql += " ORDER BY " + List(table, order, direction) + " LIMIT " + parameter(store.KindInt, store.Value{Int: int64(query.Limit)})
	if query.MaxBytes <= 0 || syntax.ByteLength == "" {
		return Select{SQL: sql, Args: args, Columns: table.Columns, MaxBytes: query.MaxBytes}
	}
	maxBytes := parameter(store.KindInt, store.Value{Int: int64(query.MaxBytes)})
	sql = withinBytes(syntax, table, query, sql, List(table, order, direction), maxBytes)
	return Select{SQL: sql, Args: args, Columns: table.Columns}
}

// withinBytes keeps each row of a query for which the rows before it are smaller than maxBytes.
// PostgreSQL knows the length of a large value without fetching it, so the rows left out cost little.
func withinBytes(syntax Syntax, table *store.Spec, query store.Query, sql, ordering, maxBytes string) string {
	lengths := []string{"0"}
	for _, column := range table.Columns {
		if column.Kind == store.KindText && column.Name != query.Omit {
			lengths = append(lengths, fmt.Sprintf("coalesce(%s(%s), 0)", syntax.ByteLength, Quote(column.Name)))
		}
	}
	return fmt.Sprintf(`SELECT %[1]s FROM (
		SELECT *, sum(row_bytes) OVER (ORDER BY %[2]s ROWS UNBOUNDED PRECEDING) - row_bytes AS bytes_before
		FROM (SELECT *, %[3]s AS row_bytes FROM (%[4]s) AS ranged) AS measured
	) AS summed WHERE bytes_before < %[5]s ORDER BY %[2]s`,
		List(table, Every(table), "%[1]s"), ordering, strings.Join(lengths, " + "), sql, maxBytes)
}
