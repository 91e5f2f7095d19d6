version: "2"

run:
  tests: true
  build-tags: [citus]
  allow-parallel-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, lll, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [lll]
        source: '`(json|query|help|name|cmd|arg|default|env|enum|embed|type|placeholder|required):"' # a tag cannot be broken
      - linters: [staticcheck]
        text: 'unknown `embed` tag option' # the JSON library has it, and is newer than the check
  settings:
    lll:
      line-length: 120
      tab-width: 4
    errcheck:
      exclude-functions:
        # Deferred, it reports only that the transaction has already ended.
        - (github.com/jackc/pgx/v5.Tx).Rollback
    # Imports point one way: cmd -> api -> inventory -> allocation.
    depguard:
      rules:
        cmd-is-the-top:
          files: ["$all", "!${config-path}/cmd/**"]
          deny:
            - pkg: github.com/fefo/fefo/cmd
              desc: cmd is wiring, and nothing imports it
        inventory-knows-no-http:
          files: ["${config-path}/inventory/**", "!$test"]
          deny:
            - pkg: github.com/fefo/fefo/api
              desc: api imports inventory, never the reverse
            - pkg: github.com/fefo/fefo/console
              desc: the console imports inventory, never the reverse
        api-knows-no-console:
          files: ["${config-path}/api/**"]
          deny:
            - pkg: github.com/fefo/fefo/console
              desc: what both doors need belongs in internal/door
        console-knows-no-api:
          files: ["${config-path}/console/**"]
          deny:
            - pkg: github.com/fefo/fefo/api
              desc: what both doors need belongs in internal/door
        faults-stand-alone:
          files: ["${config-path}/internal/fault/**"]
          list-mode: strict
          allow: [$gostd] # every till links it
        internal-lies-below-inventory:
          files: ["${config-path}/internal/**"]
          deny:
            - pkg: github.com/fefo/fefo/inventory
              desc: move what both need down into internal
            - pkg: github.com/fefo/fefo/api
              desc: the doors import internal, never the reverse
            - pkg: github.com/fefo/fefo/console
              desc: the doors import internal, never the reverse
            - pkg: github.com/fefo/fefo/server
              desc: server is wiring, above both doors
        allocation-is-pure:
          files: ["${config-path}/allocation/**", "!$test"]
          list-mode: strict
          allow:
            - bytes$
            - cmp$
            - crypto/sha256$
            - database/sql/driver$ # only the Valuer interface
            - encoding$
            - encoding/hex$
            - encoding/json$
            - errors$
            - fmt$
            - iter$
            - maps$
            - math
            - regexp$
            - slices$
            - sort$
            - strconv$
            - strings$
            - time$
            - unicode
            - github.com/fefo/fefo/internal/fault$
            - github.com/shopspring/decimal$
            - golang.org/x/text
        a-till-links-no-server:
          files: ["${config-path}/client/**", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/fefo/fefo/allocation$
        handlers-write-no-sql:
          files: ["${config-path}/api/**", "${config-path}/console/**", "!$test"]
          deny:
            - pkg: github.com/jackc/pgx
              desc: every statement belongs in inventory
            - pkg: database/sql
              desc: every statement belongs in inventory
        inventory-writes-no-sql:
          files:
            - "${config-path}/inventory/*.go"
            - "${config-path}/inventory/importer/**"
            - "${config-path}/inventory/internal/runner/**"
            - "!$test"
          deny:
            - pkg: github.com/jackc
              desc: every statement that locks or writes stock belongs in inventory/internal/store
            - pkg: database/sql
              desc: every statement that locks or writes stock belongs in inventory/internal/store
        decisions-never-read-a-replica:
          files: ["${config-path}/inventory/*.go", "!$test"]
          deny:
            - pkg: github.com/fefo/fefo/internal/replica
              desc: code that decides reads only the primary
            - pkg: github.com/fefo/fefo/inventory/query
              desc: its reads may come from a replica, and code that decides reads only the primary
