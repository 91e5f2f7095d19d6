#!/bin/sh
# Runs the pinned golangci-lint, building it into the user's cache on first use.
set -eu

VERSION=v2.15.0
dir="${XDG_CACHE_HOME:-$HOME/.cache}/fefo/golangci-lint-$VERSION-$(go env GOVERSION)"

if [ ! -x "$dir/golangci-lint" ]; then
	echo "fefo: building golangci-lint $VERSION into $dir" >&2
	GOBIN="$dir" CGO_ENABLED=0 go install -gcflags=all=-dwarf=false -ldflags='-s -w' \
		"github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$VERSION"
fi
exec "$dir/golangci-lint" "$@"
