package cli

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

// progress is a bar on a terminal, and nothing anywhere else. A bar that cannot be drawn is no reason to stop.
type progress struct{ bar *progressbar.ProgressBar }

// newProgress takes -1 for a total that is not known.
func newProgress(to io.Writer, label string, total int) progress {
	screen, shown := to.(*terminal)
	if !shown || total == 0 {
		return progress{}
	}
	// The bar moves the cursor, so it writes past the escaping.
	return progress{progressbar.NewOptions(total, progressbar.OptionSetWriter(screen.file), progressbar.OptionSetDescription(label),
		progressbar.OptionShowCount(), progressbar.OptionShowIts(), progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish())}
}

func (p progress) step() { p.add(1) }

func (p progress) add(count int) {
	if p.bar != nil {
		_ = p.bar.Add(count)
	}
}

// skip counts work that is left out, and clears the bar so that lines about it can be printed. The next step draws it again.
func (p progress) skip(count int) {
	if p.bar != nil {
		_ = p.bar.Add(count)
		_ = p.bar.Clear()
	}
}

func (p progress) end() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
