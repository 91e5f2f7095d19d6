package database

// Token is a position in the primary's write-ahead log. A read that carries
// the token of a write sees that write.
type Token string

// TokenSQL selects the current Token: the timeline in hex, a dash, and the flush LSN. Run it after COMMIT.
const TokenSQL = `SELECT left(pg_walfile_name(pg_current_wal_flush_lsn()), 8) || '-' || pg_current_wal_flush_lsn()::text`
