#!/bin/sh
# Runs the pinned golangci-lint, putting it into the user's cache on first use.
set -eu

VERSION=2.12.2
dir="${XDG_CACHE_HOME:-$HOME/.cache}/fefo/golangci-lint-$VERSION-$(go env GOVERSION)"

if [ ! -x "$dir/bin/golangci-lint" ]; then
	echo "fefo: installing golangci-lint $VERSION into $dir" >&2
	# Building it takes two minutes on 2 cores.
	if ! { command -v micromamba >/dev/null && micromamba create -qy -p "$dir" -c conda-forge "golangci-lint=$VERSION"; }; then
		GOBIN="$dir/bin" CGO_ENABLED=0 go install -gcflags=all=-dwarf=false -ldflags='-s -w' \
			"github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$VERSION"
	fi
fi

# Cached findings carry the paths of the checkout that was linted first. In a second checkout, exclusions and nolint
# comments are then looked up in the wrong files, so each checkout keeps a cache of its own.
GOLANGCI_LINT_CACHE="$(cd "$(dirname "$0")/.." && pwd)/bin/lint-cache"
export GOLANGCI_LINT_CACHE
exec "$dir/bin/golangci-lint" "$@"
