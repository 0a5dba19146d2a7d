package inventory

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Totals are a product's running sums. Subtracting the totals of an earlier moment gives what has happened since that moment. The
// product's movements cannot give that, because one movement sums up a whole day's sales. A count changes none of the totals.
type Totals struct {
	Reserved, Committed, Adjusted, Booked, Missing int64
}

// Totals returns the product's running sums as they are now.
func (p *Product) Totals() Totals {
	return Totals{Reserved: p.Reserved, Committed: p.Committed, Adjusted: p.Adjusted, Booked: p.Booked, Missing: p.Missing}
}

// left returns the units that orders have taken out of the warehouse and not brought back.
func (t Totals) left() int64 { return t.Reserved - t.Committed }

// History has a line for each moment at which a product changed, oldest first: the time in microseconds, and the
// totals just before the change. It is text so that an order only appends to it, and never has to decode it.
type History string

// maxHistoryBytes is about a dozen lines. Every order rewrites the product's row, so the row must stay small.
// A history that has grown to this size moves to a HistoryPage.
const maxHistoryBytes = 400

// HistoryPage is an older part of a product's history. It never changes once it is stored.
type HistoryPage struct {
	SKU string
	// Until is the time of the page's last line.
	Until time.Time
	Lines History
}

// At returns the product's totals at a moment. They are in the first line after that moment, since each line has the totals from before
// its change. At returns false if the history has no line after the moment.
func (h History) At(moment time.Time) (_ Totals, found bool, _ error) {
	for line := range strings.Lines(string(h)) {
		var micros int64
		var t Totals
		if _, err := fmt.Sscan(line, &micros, &t.Reserved, &t.Committed, &t.Adjusted, &t.Booked, &t.Missing); err != nil {
			return t, false, fmt.Errorf("reading the line %q of a product's history: %w", line, err)
		}
		if micros > moment.UnixMicro() {
			return t, true, nil
		}
	}
	return Totals{}, false, nil
}

// appendHistory appends the product's current totals to its history. Call it before changing any of the totals.
//
// It adds no line unless the time is later than the last line's. So the changes of one commit share a line, and an instance whose clock is
// behind cannot put the lines out of order.
func (s *Shelf) appendHistory(p *Product) {
	if s.Now.UnixMicro() <= p.ChangedAt.UnixMicro() {
		return
	}
	if len(p.History) >= maxHistoryBytes {
		s.Pages = append(s.Pages, &HistoryPage{SKU: p.SKU, Until: p.ChangedAt, Lines: p.History})
		p.History = ""
	}
	line := strconv.AppendInt(make([]byte, 0, 64), s.Now.UnixMicro(), 10)
	for _, total := range [...]int64{p.Reserved, p.Committed, p.Adjusted, p.Booked, p.Missing} {
		line = strconv.AppendInt(append(line, ' '), total, 10)
	}
	p.History, p.ChangedAt = p.History+History(append(line, '\n')), s.Now
}
