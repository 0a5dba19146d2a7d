// Package version owns the name of this build.
package version

import "runtime/debug"

// release is set by the linker in `make dist`.
var release string

// String returns the release, or what the toolchain recorded about the source.
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
