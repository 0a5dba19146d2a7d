// Package version owns the name of this build.
package version

import (
	"runtime/debug"
	"sync"
)

// release is set by the linker in `make dist`.
var release string

// String returns the release, or what the toolchain recorded about the source.
func String() string { return name() }

// name is worked out once, since every call to a provider sends it.
var name = sync.OnceValue(func() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
})
