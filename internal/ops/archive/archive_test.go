package archive_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"

	"ordersaga/internal/ops/archive"
	"ordersaga/internal/store"
)

var (
	key, count = store.Column{Name: "key"}, store.Column{Name: "count", Kind: store.KindInt}
	things     = schemaOf("things", key, count)
)

func schemaOf(table string, columns ...store.Column) store.Schema {
	return store.Schema{Service: "shop", Tables: []*store.Spec{{Name: table, Columns: columns}}}
}

func write(t rapid.TB, schema store.Schema, rows ...store.Row) []byte {
	var file bytes.Buffer
	table := schema.Tables[0]
	w, err := archive.NewWriter(&file, &archive.Manifest{Services: []archive.Service{
		{Name: schema.Service, Version: schema.Version(), Tables: []archive.Table{archive.Describe(table, len(rows))}},
	}})
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(w.Write(schema.Service, table, rows), w.Finish()); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func read(file io.Reader, schema store.Schema) (all []store.Row, _ error) {
	r, err := archive.NewReader(file)
	if err != nil {
		return nil, err
	}
	if _, err := r.Fit([]store.Schema{schema}); err != nil {
		return nil, err
	}
	for chunk, err := range r.Chunks() {
		if err != nil {
			return nil, err
		}
		_, rows, err := chunk.Rows(schema)
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	return all, nil
}

func TestRowsComeBackByteForByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var rows []store.Row
		for _, text := range rapid.SliceOf(rapid.SliceOf(rapid.Byte())).Draw(t, "texts") {
			rows = append(rows, store.Row{{Text: string(text)}, {Int: rapid.Int64().Draw(t, "number")}})
		}
		got, err := read(iotest.HalfReader(bytes.NewReader(write(t, things, rows...))), things)
		if diff := cmp.Diff(rows, got); diff != "" || err != nil {
			t.Fatal(diff, err)
		}
	})
}

func TestMoreRowsThanAnEntryHoldsKeepTheirOrder(t *testing.T) {
	rows := make([]store.Row, 2*archive.ChunkRows+1)
	for n := range rows {
		rows[n] = store.Row{{Text: "key"}, {Int: int64(n)}}
	}
	got, err := read(bytes.NewReader(write(t, things, rows...)), things)
	if err != nil || !slices.EqualFunc(rows, got, slices.Equal) {
		t.Errorf("%d of %d rows came back: %v", len(got), len(rows), err)
	}
}

func TestNoByteOfAnArchiveCanBeChangedRemovedOrAddedUnnoticed(t *testing.T) {
	whole := write(t, things, store.Row{{Text: "a"}, {Int: 1}})
	damaged := [][]byte{append(slices.Clone(whole), 0), slices.Concat(whole, whole)}
	for i := range whole {
		changed := slices.Clone(whole)
		changed[i] ^= 1
		damaged = append(damaged, changed, whole[:i])
	}
	for n, file := range damaged {
		_, readErr := read(bytes.NewReader(file), things)
		for _, err := range []error{readErr, archive.Verify(bytes.NewReader(file))} {
			if !errors.Is(err, archive.ErrDamaged) && !errors.Is(err, archive.ErrNotArchive) && !errors.Is(err, archive.ErrNewer) {
				t.Errorf("file %d gave %v", n, err)
			}
		}
	}
	if err := archive.Verify(bytes.NewReader(whole)); err != nil {
		t.Error(err)
	}
}

func TestAnArchiveWithDataThatThisReleaseDoesNotKnowIsRefused(t *testing.T) {
	reshaped := count
	reshaped.Reshaped = 2
	for name, newer := range map[string]store.Schema{
		"a version": schemaOf("things", key, reshaped),
		"a column":  schemaOf("things", key, count, store.Column{Name: "colour"}),
		"a kind":    schemaOf("things", key, store.Column{Name: "count"}),
		"a table":   schemaOf("others", key),
		"a service": {Service: "loyalty", Tables: things.Tables},
	} {
		if _, err := read(bytes.NewReader(write(t, newer)), things); !errors.Is(err, archive.ErrNewer) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestALaterReleaseFindsTheColumnsByName(t *testing.T) {
	later := schemaOf("things", key, store.Column{Name: "colour", Migration: 2}, count)
	got, err := read(bytes.NewReader(write(t, things, store.Row{{Text: "a"}, {Int: 7}})), later)
	if diff := cmp.Diff([]store.Row{{{Text: "a"}, {}, {Int: 7}}}, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestAnOrdinaryDecompressorOpensAnArchive(t *testing.T) {
	decoder, err := zstd.NewReader(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer decoder.Close()
	if plain, err := decoder.DecodeAll(write(t, things), nil); err != nil || !bytes.HasPrefix(plain, []byte("manifest.json")) {
		t.Errorf("it begins with %.20q: %v", plain, err)
	}
}
