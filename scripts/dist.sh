#!/bin/sh
# Writes a release archive for each platform to dist/, with their checksums.
# Usage: dist.sh VERSION
set -eu

version=${1:?usage: dist.sh VERSION}
cd "$(dirname "$0")/.."
rm -rf dist
mkdir dist

for os in linux darwin; do
	for arch in amd64 arm64; do
		name="fefo-$version-$os-$arch"
		mkdir "dist/$name"
		cp -R LICENSE README.md docs deploy "dist/$name/"
		CGO_ENABLED=0 GOOS=$os GOARCH=$arch \
			go build -trimpath -ldflags "-s -w -X main.version=$version" -o "dist/$name/fefo" ./cmd/fefo
		# COPYFILE_DISABLE keeps macOS's tar from adding ._ files.
		COPYFILE_DISABLE=1 tar -C dist -czf "dist/$name.tar.gz" "$name"
		rm -r "dist/${name:?}"
	done
done

cd dist
if command -v sha256sum >/dev/null; then
	sha256sum fefo-*.tar.gz >SHA256SUMS
else
	shasum -a 256 fefo-*.tar.gz >SHA256SUMS
fi
cat SHA256SUMS
