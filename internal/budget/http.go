package budget

import (
	"context"
	"math"
	"net/http"
	"time"

	"github.com/fefo/fefo/internal/fault"
)

// What one server gives all its callers together, and any one of them.
const (
	BodyBytesInAll, BodyBytesEach     = 32 << 20, 16 << 20
	ReplyBytesInAll, ReplyBytesEach   = 64 << 20, 32 << 20
	ResultBytesInAll, ResultBytesEach = 128 << 20, 32 << 20 // of replies to writes, which readers cannot crowd out
	PagesInAll, PagesEach             = 8, 3                // being made, when their size is not known yet
	ExportsInAll, ExportsEach         = 12, 4
	UploadsInAll, UploadsEach         = 8, 2
	FeedReadsInAll, FeedReadsEach     = 3, 2 // of the four connections that webhooks need too
)

// The store's queues have totals of their own. These shares leave room in each.
const (
	RequestsEach    = 1792   // 2,048 orders may wait for a group
	OrderLinesEach  = 37_500 // with 50,000 lines
	OtherWritesEach = 384    // 512 may wait for a transaction of their own
	FormsEach       = 4      // of the console, from when they have arrived
)

// What is smaller than these needs no budget.
const (
	SmallBodyBytes  = 8 << 10  // covers a till's basket
	smallReplyBytes = 64 << 10 // fits the connection's buffers, so a client cannot make the server keep it
)

const (
	briefWait = 2 * time.Second
	// storeWait is as long as the store itself lets a request wait.
	storeWait = 10 * time.Second
)

// HTTP has the budgets that the API and the console both draw on.
type HTTP struct {
	Requests, OrderLines, OtherWrites *Budget
	Pages, Forms                      *Budget
	Bodies, Replies, Results          *Budget // in bytes
	Exports, Uploads, FeedReads       *Budget
}

// NewHTTP returns the budgets of one server.
func NewHTTP() *HTTP {
	of := func(refusal fault.Message, total, share int64, wait time.Duration) *Budget {
		return New(Limits{total, share, wait, refusal})
	}
	return &HTTP{
		Requests:    of(fault.Say("busy.requests"), math.MaxInt64, RequestsEach, 0),
		OrderLines:  of(fault.Say("busy.orders"), math.MaxInt64, OrderLinesEach, 0),
		OtherWrites: of(fault.Say("busy.changes"), math.MaxInt64, OtherWritesEach, storeWait),
		Bodies:      of(fault.Say("busy.large_requests"), BodyBytesInAll, BodyBytesEach, briefWait),
		Replies:     of(fault.Say("busy.large_reads"), ReplyBytesInAll, ReplyBytesEach, 0), // waiting holds memory
		Results:     of(fault.Say("busy.unread_replies"), ResultBytesInAll, ResultBytesEach, 0),
		Pages:       of(fault.Say("busy.pages"), PagesInAll, PagesEach, storeWait),
		Forms:       of(fault.Say("busy.changes"), math.MaxInt64, FormsEach, storeWait),
		Exports:     of(fault.Say("busy.exports"), ExportsInAll, ExportsEach, briefWait),
		Uploads:     of(fault.Say("busy.uploads"), UploadsInAll, UploadsEach, storeWait),
		FeedReads:   of(fault.Say("busy.feed_reads"), FeedReadsInAll, FeedReadsEach, storeWait),
	}
}

// BodyCost is what a request takes of Bodies. One that does not say its length may have as much as limit.
func BodyCost(r *http.Request, limit int64) int64 {
	switch {
	case r.ContentLength < 0:
		return limit
	case r.ContentLength < SmallBodyBytes:
		return 0
	}
	return r.ContentLength
}

// replyRoom is what a caller must have left of its share to begin work. It fits the reply about a very large order.
const replyRoom = 8 << 20

// CheckReplyRoom refuses a request, before its work is done, to a caller who leaves earlier replies unread.
func (h *HTTP) CheckReplyRoom(ctx context.Context, r *http.Request) error {
	if r.Method == http.MethodGet {
		return h.Replies.CheckShare(ctx, replyRoom)
	}
	return h.Results.CheckShare(ctx, replyRoom)
}

// HoldReply takes what a reply costs until the client has read it. Writes that began together can each have
// found room and still not fit, so a write's reply can be refused too. It is to be had again under its key.
func (h *HTTP) HoldReply(ctx context.Context, held *Held, r *http.Request, size int) error {
	switch {
	case size <= smallReplyBytes:
		return nil
	case r.Method == http.MethodGet:
		return held.Take(ctx, h.Replies, int64(size))
	case held.Take(ctx, h.Results, int64(size)) != nil:
		return fault.OutcomeUnknown.Because("busy.reply_dropped")
	}
	return nil
}
