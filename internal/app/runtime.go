package app

import (
	"os"
	"runtime"
)

const (
	// ballastBytes is never touched, so it takes no memory. It lets that much more garbage gather
	// between collections: the live heap is so small that they would otherwise never stop.
	ballastBytes = 64 << 20
	// fewestThreads keeps a small machine's cores busy while some commits wait for the disk.
	fewestThreads = 4
)

// TuneRuntime sets up the whole process, and leaves alone whatever Go's own variables set.
// Call release when the work is done.
func TuneRuntime() (release func()) {
	if os.Getenv("GOMAXPROCS") == "" && runtime.GOMAXPROCS(0) < fewestThreads {
		runtime.GOMAXPROCS(fewestThreads)
	}
	var ballast []byte
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, ballastBytes)
	}
	return func() { runtime.KeepAlive(ballast) }
}
