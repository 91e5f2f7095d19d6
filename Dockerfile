FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev TARGETOS TARGETARCH
RUN GOOS=$TARGETOS GOARCH=$TARGETARCH make build VERSION="$VERSION"

FROM debian:trixie-slim
# The major version is pinned: a volume can only be read by the one that wrote it.
RUN apt-get update \
    && mkdir -p /etc/postgresql-common/createcluster.d \
    && echo 'create_main_cluster = false' >/etc/postgresql-common/createcluster.d/fefo.conf \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ca-certificates curl postgresql-17 tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /var/lib/fefo --no-create-home --shell /usr/sbin/nologin fefo \
    && install -d -o fefo -g fefo -m 0700 /var/lib/fefo /var/backups/fefo
COPY --from=build /src/bin/fefo /usr/local/bin/fefo

USER fefo
# Set FEFO_DATABASE_URL to use another PostgreSQL in place of the private one in the volume.
ENV FEFO_LISTEN=0.0.0.0:8080 FEFO_DATA_DIR=/var/lib/fefo
# The container's output is its log, so the first admin login goes to a file.
ENV FEFO_ADMIN_LOGIN_FILE=/var/lib/fefo/admin-login.txt
VOLUME /var/lib/fefo
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=3s --start-period=60s \
    CMD curl --fail --silent "http://127.0.0.1:${FEFO_LISTEN##*:}/readyz"
# tini reaps the processes that a crashed PostgreSQL leaves.
ENTRYPOINT ["tini", "--", "fefo"]
CMD ["serve"]
