VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
DEMO_DIR ?= fefo-data/demo
PACKAGES ?= ./...
GO_TEST = PATH="$$PATH:/usr/sbin" go test -vet=off -count=1

.PHONY: build demo test race lint dist soak

# Build bin/fefo.
build:
	CGO_ENABLED=0 go build -trimpath -ldflags "-X main.version=$(VERSION)" -o bin/fefo ./cmd/fefo

# Serve a stocked shop. An exported FEFO_DATABASE_URL is ignored: it may name a real shop.
demo: build
	@scripts/install-packages.sh postgres
	env -u FEFO_DATABASE_URL -u FEFO_REPLICA_URL bin/fefo serve --demo --data-dir "$(DEMO_DIR)"

# Run every test, and those of the engine's concurrency again with the race detector. No result is cached: the drills
# build a binary whose sources `go test` does not watch.
test:
	@scripts/install-packages.sh postgres chromium pgbouncer promtool pgrep cc
	$(GO_TEST) $(PACKAGES)
	$(GO_TEST) -race -run 'AtOnce|Buyers|Tills|Concurrent|Group|Deadlock' ./inventory

# Run every test with the race detector, which takes over ten minutes on 2 cores.
race:
	@scripts/install-packages.sh postgres chromium pgbouncer promtool pgrep cc
	$(GO_TEST) -race -timeout 30m $(PACKAGES)

lint:
	go vet $(PACKAGES)
	scripts/golangci-lint.sh run $(PACKAGES)

# Write release archives and their checksums to dist/.
dist:
	scripts/dist.sh "$(VERSION)"

# Run the simulation for a million operations.
soak:
	@scripts/install-packages.sh postgres pgrep
	FEFO_SOAK_OPERATIONS=1000000 go test -v -timeout 0 -run TestSimulation ./test/simulation/
