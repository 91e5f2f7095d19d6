package main

import "runtime/debug"

func init() {
	if build, ok := debug.ReadBuildInfo(); ok {
		version = versionOf(version, build.Main.Version)
	}
}

// versionOf falls back on the module's version, since `go install` passes the linker none.
func versionOf(linked, module string) string {
	if linked != "dev" || module == "" || module == "(devel)" {
		return linked
	}
	return module
}
