package main

import "runtime/debug"

// release is set by the linker in a release build.
var release string

// version is the release's, or else what Go recorded of the module or the checkout.
func version() string {
	if info, ok := debug.ReadBuildInfo(); release == "" && ok {
		return info.Main.Version
	}
	return release
}
