package database

import (
	"fmt"
	"regexp"
	"strconv"
)

// Token is a position in the primary's write-ahead log. A read that carries
// the token of a write sees that write.
type Token string

// OnlyPrimary is the token of a write whose position is unknown. No replica ever reaches it.
const OnlyPrimary Token = "FFFFFFFF-0/0"

// TokenSQL selects the current Token: the timeline in hex, a dash, and the flush LSN. Run it after COMMIT.
const TokenSQL = `SELECT left(pg_walfile_name(pg_current_wal_flush_lsn()),
	8) || '-' || pg_current_wal_flush_lsn()::text`

// Position is what a Token says. Each promotion starts a timeline, and LSNs compare only within one.
type Position struct {
	Timeline uint32
	LSN      uint64
}

var tokenPattern = regexp.MustCompile(`^([0-9A-F]{8})-([0-9A-F]{1,8})/([0-9A-F]{1,8})$`)

// Position fails for text that TokenSQL could not have made.
func (t Token) Position() (Position, error) {
	match := tokenPattern.FindStringSubmatch(string(t))
	if match == nil {
		return Position{}, fmt.Errorf("%.40q is not a consistency token", t)
	}
	var parts [3]uint64
	for i := range parts {
		parts[i], _ = strconv.ParseUint(match[i+1], 16, 32) // the pattern has checked it
	}
	return Position{Timeline: uint32(parts[0]), LSN: parts[1]<<32 | parts[2]}, nil
}

// Covers reports whether a server at p has everything that was written up to other.
func (p Position) Covers(other Position) bool {
	return p.Timeline == other.Timeline && p.LSN >= other.LSN
}
