package api

import (
	"context"
	"net/http"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/inventory/events"
	"github.com/fefo/fefo/inventory/query"
)

func (a *API) addEventRoutes() {
	a.section("Events", "Every change is an event. Poll the feed, or have it sent to a webhook.")
	read(a, route{
		pattern: "GET /v1/events", id: "listEvents", needs: anyRole, summary: "Read the event feed",
		doc: "Oldest first. Send next_cursor back to get what follows: no event is ever skipped.",
	}, func(ctx context.Context, actor access.Actor, paging query.Paging) (events.EventPage, error) {
		release, err := a.Budgets.FeedReads.Take(ctx, 1)
		if err != nil {
			return events.EventPage{}, err
		}
		defer release()
		return a.Feed.List(ctx, actor, paging.Cursor, paging.Limit)
	})
	admin := needs(access.Administer)
	administer(a, route{
		pattern: "POST /v1/webhooks", id: "createWebhook", needs: admin, summary: "Add a webhook",
		doc: "It gets the events from now on, at least once, signed as Standard Webhooks. Only this reply shows the " +
			"secret.",
	}, a.Webhooks.Create)
	read(a, route{pattern: "GET /v1/webhooks", id: "listWebhooks", needs: admin,
		summary: "List webhooks, with their delivery status"}, a.Webhooks.List)
	readOne(a, route{pattern: "GET /v1/webhooks/{id}", id: "getWebhook", needs: admin,
		summary: "Read a webhook's delivery status"}, a.Webhooks.Get)
	administerAt(a, route{
		pattern: "POST /v1/webhooks/{id}/replay", id: "replayWebhook", needs: admin, status: http.StatusOK,
		summary: "Send events again",
		doc:     "Moves the webhook's cursor, and delivers from there at once.",
	}, a.Webhooks.Replay)
	remove(a, route{pattern: "DELETE /v1/webhooks/{id}", id: "deleteWebhook", needs: admin,
		summary: "Delete a webhook"}, a.Webhooks.Delete)
}
