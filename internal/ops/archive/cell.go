package archive

import (
	"slices"

	"ordersaga/internal/store"
)

// FirstText returns a text column of the chunk's first row, or "" if the chunk is of another table or has no such cell.
// It needs no schema, so it reads the archives of any release.
func (c Chunk) FirstText(service, table, column string) (string, error) {
	position := slices.IndexFunc(c.table.Columns, func(described Column) bool { return described.Name == column })
	if c.Service != service || c.table.Name != table || position < 0 || c.Count == 0 {
		return "", nil
	}
	spec := &store.Spec{Name: table}
	for _, described := range c.table.Columns {
		for kind, name := range kindNames {
			if name == described.Kind {
				spec.Columns = append(spec.Columns, store.Column{Name: described.Name, Kind: kind})
			}
		}
	}
	_, rows, err := c.Rows(store.Schema{Service: service, Tables: []*store.Spec{spec}})
	if err != nil {
		return "", err
	}
	return rows[0][position].Text, nil
}
