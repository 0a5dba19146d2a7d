package sqlite

import (
	"context"
	"errors"
	"fmt"
)

// pool hands out connections, which open when first used.
type pool struct{ idle chan *connection }

func newPool(path string, size, cacheKiB int) *pool {
	p := &pool{idle: make(chan *connection, size)}
	for range size {
		p.idle <- &connection{path: path, cacheKiB: cacheKiB}
	}
	return p
}

func (p *pool) acquire(ctx context.Context) (*connection, error) {
	select {
	case c, open := <-p.idle:
		if !open {
			return nil, errors.New("the database is closed")
		}
		return c, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("waiting for a connection: %w", ctx.Err())
	}
}

func (p *pool) release(c *connection) { p.idle <- c }

// close waits for every connection to come back.
func (p *pool) close() (err error) {
	for range cap(p.idle) {
		c, open := <-p.idle
		if !open {
			return nil
		}
		err = errors.Join(err, c.close())
	}
	close(p.idle)
	return err
}
