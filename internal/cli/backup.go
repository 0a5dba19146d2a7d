package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"ordersaga/internal/api/client"
	"ordersaga/internal/ops/archive"
	"ordersaga/internal/ops/backup"
	"ordersaga/internal/service/orders"
)

type backupCommand struct {
	File string `arg:"" help:"Where the archive goes. An earlier backup of the same deployment there is replaced once the new one is whole."`
	Remote
}

func (backupCommand) Help() string {
	return `The server must run ops. It goes on taking orders, apart from a moment at the start.

Example:

  ordersaga backup shop.backup`
}

// archiveSummary is what backup and restore print.
type archiveSummary struct {
	File    string    `json:"file"`
	Bytes   int64     `json:"bytes"`
	TakenAt time.Time `json:"takenAt"`
	Orders  int       `json:"orders"`
	Rows    int       `json:"rows"`
}

func summarize(file string, bytes int64, manifest *archive.Manifest) archiveSummary {
	summary := archiveSummary{File: file, Bytes: bytes, TakenAt: manifest.TakenAt, Rows: manifest.Rows()}
	for _, service := range manifest.Services {
		for _, table := range service.Tables {
			if service.Name == orders.Schema.Service && table.Name == orders.Orders.Name {
				summary.Orders = table.Rows
			}
		}
	}
	return summary
}

func (s archiveSummary) draw(t *table) {
	t.field("File", fmt.Sprintf("%s, %d bytes", s.File, s.Bytes))
	t.field("Taken at", clock(s.TakenAt))
	t.field("Orders", number(s.Orders))
	t.field("Rows", number(s.Rows))
}

func (c *backupCommand) Run(ctx context.Context, streams Streams) error {
	if err := checkReplaceable(c.File); err != nil {
		return err
	}
	return c.connect(func(server *client.Client) error {
		var summary archiveSummary
		err := replaceFile(c.File, func(file io.Writer) (err error) {
			summary, err = c.download(ctx, server, file, streams)
			return err
		})
		if err != nil {
			return err
		}
		return show(streams.Out, c.JSON, summary, summary.draw)
	})
}

// download reads the archive through as it is saved, so that one which could not be restored is an error now.
func (c *backupCommand) download(ctx context.Context, server *client.Client, to io.Writer, streams Streams) (archiveSummary, error) {
	stream, err := server.Backup(ctx)
	if client.Status(err) == http.StatusNotFound {
		return archiveSummary{}, errors.New("--url must name a process that runs ops, of a release that has backups")
	} else if err != nil {
		return archiveSummary{}, err
	}
	defer stream.Close()
	saved := &meteredWriter{to: to}
	explain := func(err error) error {
		return fmt.Errorf("no backup was saved: %w",
			cmp.Or(saved.err, context.Cause(ctx), fmt.Errorf("%w; the server's log may say why", err)))
	}
	received, err := archive.NewReader(io.TeeReader(stream, saved))
	if err != nil {
		return archiveSummary{}, explain(err)
	}
	progress := newProgress(streams.Err, "backing up rows", received.Rows())
	defer progress.end()
	origin := ""
	for chunk, err := range received.Chunks() {
		if err == nil && origin == "" {
			origin, err = backup.OriginIn(chunk)
		}
		if err != nil {
			return archiveSummary{}, explain(err)
		}
		progress.add(chunk.Count)
	}
	return summarize(c.File, saved.bytes, &received.Manifest), checkSameDeployment(c.File, origin)
}

// checkSameDeployment keeps a server that was started on the wrong folder from replacing the shop's backup with an empty one.
func checkSameDeployment(path, origin string) error {
	switch earlier, err := originOf(path); {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, archive.ErrDamaged), errors.Is(err, archive.ErrNotArchive):
		return nil // There is no backup that could be restored. Of the files that are no backups, only an empty one gets this far.
	case err != nil:
		return err
	case earlier != "" && earlier != origin:
		return fmt.Errorf("%s is a backup of another deployment, and has been left as it is; check that --url names the right server "+
			"and that the server has the right --data and --store, or choose another name", path)
	}
	return nil
}

func originOf(path string) (origin string, _ error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	earlier, err := archive.NewReader(file)
	if err != nil {
		return "", err
	}
	for chunk, err := range earlier.Chunks() {
		if err == nil {
			origin, err = backup.OriginIn(chunk)
		}
		if err != nil || origin != "" {
			return origin, err
		}
	}
	return "", nil
}

// meteredWriter counts bytes, and remembers an error so that a full disk is not taken for a damaged archive.
type meteredWriter struct {
	to    io.Writer
	bytes int64
	err   error
}

func (w *meteredWriter) Write(data []byte) (n int, err error) {
	n, err = w.to.Write(data)
	w.bytes, w.err = w.bytes+int64(n), cmp.Or(w.err, err)
	return n, err
}

// checkReplaceable keeps a mistyped name from destroying a file that is no backup.
func checkReplaceable(path string) error {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is a folder, a link or a device; name a file", path)
	case info.Size() == 0:
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := archive.Recognize(file); !errors.Is(err, archive.ErrNotArchive) {
		return err
	}
	return fmt.Errorf("%s exists and is not a backup; remove it, or choose another name", path)
}

// replaceFile gives the path its new content only once all of that is on the disk. Only its owner may read the file.
func replaceFile(path string, write func(io.Writer) error) error {
	partial, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*.partial")
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	defer os.Remove(partial.Name())
	if err = write(partial); err == nil {
		err = partial.Sync()
	}
	if err = cmp.Or(err, partial.Close()); err != nil {
		return err
	}
	if err := os.Rename(partial.Name(), path); err != nil || runtime.GOOS == "windows" { // Windows cannot sync a folder.
		return err
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}
