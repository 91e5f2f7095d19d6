# fefo with its private PostgreSQL in a volume. From a clone of the repository:
#   docker compose -f deploy/compose.yaml up -d
#   docker compose -f deploy/compose.yaml logs fefo
name: fefo

services:
  fefo:
    build: ..
    restart: unless-stopped
    environment:
      # Passed on when set in your shell.
      FEFO_ADMIN_TOKEN:
    ports:
      # This machine only. Put a proxy with TLS in front before you open it to a network.
      - 127.0.0.1:8080:8080
    volumes:
      - data:/var/lib/fefo
    # Time to finish requests and for PostgreSQL to write a checkpoint.
    stop_grace_period: 2m
    shm_size: 256mb
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
