# fefo with its private PostgreSQL in a volume. From a clone of the repository:
#   docker compose -f deploy/compose.yaml up -d
#   docker compose -f deploy/compose.yaml exec fefo cat /var/lib/fefo/admin-login.txt
name: fefo

services:
  fefo:
    build: ..
    restart: unless-stopped
    environment:
      # Passed on when set in your shell.
      FEFO_DATABASE_URL:
      FEFO_REPLICA_URL:
      FEFO_MAX_REPLICA_LAG:
      FEFO_ADMIN_TOKEN:
      FEFO_ADMIN_PASSWORD:
      FEFO_TRUSTED_PROXY:
      FEFO_RATE_LIMIT:
      FEFO_LOG_FORMAT:
      FEFO_LOG_LEVEL:
      FEFO_LOG_REQUESTS:
      # /var/backups/fefo turns on daily backups of the private database.
      FEFO_BACKUP_DIR:
    ports:
      # This machine only. Put a proxy with TLS in front before you open it to a network.
      - 127.0.0.1:8080:8080
    volumes:
      - data:/var/lib/fefo
      - backups:/var/backups/fefo
      # Uploads and exports wait here. On a tmpfs they would take memory.
      - spool:/tmp
    # Time to finish requests and for PostgreSQL to write a checkpoint.
    stop_grace_period: 2m
    shm_size: 256mb
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
  backups:
  spool:
