package console_test

import (
	"html"
	"net/http"
	"regexp"
	"slices"
	"testing"
	"time"
)

const lotA = "SELECT quantity FROM batches WHERE lot = 'A'"

var momentButton = regexp.MustCompile(`name="counted_at" value="([^"]+)">.*?that leaves (\d+)`)

// moments returns the times that a count is offered at, and what each says that it leaves.
func (a answer) moments() (times, leaves []string) {
	for _, match := range momentButton.FindAllStringSubmatch(a.body, -1) {
		times, leaves = append(times, html.UnescapeString(match[1])), append(leaves, match[2])
	}
	return times, leaves
}

func (a answer) offers(want ...string) (times []string) {
	a.t.Helper()
	times, leaves := a.has(http.StatusConflict).moments()
	if !slices.Equal(leaves, want) {
		a.t.Fatalf("the count is offered to leave %v, want %v", leaves, want)
	}
	return times
}

func TestACountThatMetSalesIsOfferedAtEachMomentBetweenThem(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	b.open("/batches/" + s.id("batches"))
	b.click("#count summary")
	s.sell("3")
	s.sell("2")
	b.fill("#count [name=quantity]", "7\r")
	b.see("You counted 7", "Before these changes: that leaves 2", "10 → 7”: that leaves 5", "changes: that leaves 7")
	b.lookAtBothWidths("recount", desktop)
	s.sell("1")
	b.click("#recount button:nth-of-type(2)")
	b.see("The count is booked")
	s.expect(lotA, "4")
}

func TestACountRefusedForATypoStillMeetsTheSaleMadeMeanwhile(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c, batch := s.as("admin"), "/batches/"+s.id("batches")
	form := c.get(batch).form("count")
	s.sell("3")
	form = c.post(batch, with(form, "quantity", "4.5")).has(http.StatusUnprocessableEntity).form("count")
	asked := c.post(batch, with(form, "quantity", "4", "reason", "Friday"))
	c.post(batch, with(asked.form("recount"), "counted_at", asked.offers("1", "4")[0])).has(ok, "Friday")
	s.expect(lotA, "1")
}

func TestACountsFiguresAllowForOfflineSalesAndOtherCounts(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c, batch := s.as("admin"), "/batches/"+s.id("batches")
	earlier := time.Now().Format(time.RFC3339Nano)
	form := c.get(batch).form("count")
	s.Admin.Must(t, "POST /v1/allocations", `{"warehouse": "W1", "mode": "offline", "sold_at": "`+earlier+`",
		"lines": [{"sku": "MILK", "quantity": 3}]}`)
	c.post(batch, with(form, "quantity", "7")).offers("7")

	form = c.get(batch).form("count")
	c.post(batch, with(c.get(batch).form("count"), "quantity", "6")).has(ok)
	s.sell("1")
	asked := c.post(batch, with(form, "quantity", "4")).has(http.StatusConflict, "Someone else has counted")
	times := asked.offers("3", "4")

	// A later count refuses the answer, and the form that comes back must not pass over that count.
	c.post(batch, with(c.get(batch).form("count"), "quantity", "2")).has(ok)
	form = c.post(batch, with(asked.form("recount"), "counted_at", times[0])).has(http.StatusConflict).form("count")
	c.post(batch, form.Encode()).offers("4")
	s.expect(lotA, "2")
}

func TestACountOfABusyProductIsOfferedAHandfulOfMoments(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c, batch := s.as("admin"), "/batches/"+s.id("batches")
	form := c.get(batch).form("count")
	for range 9 {
		s.sell("1")
	}
	c.post(batch, with(form, "quantity", "9")).has(http.StatusConflict, "at another time").
		offers("0", "1", "6", "7", "8", "9")
}

func TestACorrectionSendsOnlyWhatWasChangedAlsoAfterAConflict(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	batch := "/batches/" + s.id("batches")
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	b.open(batch)
	b.click("#correct summary")
	b.fill("#correct [name=lot]", "A1")
	s.Admin.Must(t, "POST /v1"+batch+"/adjustments",
		`{"kind": "correct", "expires_on": "2060-01-31", "reason": "Misread"}`)
	s.Admin.Must(t, "POST /v1"+batch+"/moves", `{"location": "Z-1", "quantity": 1}`)
	b.fill("#correct [name=reason]", "Typo\r")
	b.see("Its label is now lot A, 31 Jan 2060")
	b.lookAtBothWidths("correct-conflict", desktop)
	b.choose("#correct [name=scope]", "batch")
	b.click("#correct button")
	b.see("The correction is booked")
	s.expect("SELECT lot || ' ' || expires_on FROM batches ORDER BY id LIMIT 1", "A1 2060-01-31")
}

func TestARefusedCorrectionKeepsTheLabelThatItStartedFrom(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c, batch := s.as("admin"), "/batches/"+s.id("batches")
	form := c.get(batch).form("correct")
	c.post(batch, with(form, "reason", "Typo")).
		has(http.StatusUnprocessableEntity, "has this lot and expiry date already")
	s.Admin.Must(t, "POST /v1"+batch+"/adjustments", `{"kind": "correct", "lot": "A1", "reason": "Misread"}`)
	form = c.post(batch, with(form, "expires_on", "2060-01-31", "reason", "")).
		has(http.StatusUnprocessableEntity).form("correct")
	form = c.post(batch, with(form, "reason", "Typo")).has(http.StatusConflict).form("correct")
	c.post(batch, form.Encode()).has(ok, "Lot A1", "31 Jan 2060")
}

func TestACorrectionAsksWhichPacksWhileTheDeliveryHasStockElsewhere(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	const question = "Which packs?"
	c, batch := s.as("admin"), "/batches/"+s.id("batches")
	c.get(batch).has(ok).lacks(question)
	moved := s.Admin.Must(t, "POST /v1"+batch+"/moves", `{"location": "Z-1", "quantity": 1}`).Get("id")
	c.get(batch).has(ok, question)
	c.get("/batches/"+moved).has(ok, question)
	c.post(batch, with(c.get(batch).form("correct"), "lot", "A1", "reason", "Typo")).
		has(http.StatusUnprocessableEntity, "“Which packs?” needs an answer").lacks("choose delivery")

	sent := s.Admin.Must(t, "POST /v1/transfers",
		`{"from": "W1", "to": "W2", "lines": [{"batch_id": "`+moved+`", "quantity": 1}]}`)
	c.get(batch).has(ok, question)
	c.get("/batches/"+moved).has(ok, question)
	s.Admin.Must(t, "POST /v1/transfers/"+sent.Get("id")+"/lose", `{"reason": "Fell off"}`)
	c.get(batch).has(ok).lacks(question)
}

func TestAMoveOfAllTakesWhatThereIsWhenItIsPressed(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	const places = "SELECT string_agg(location || ' ' || quantity, ', ') FROM batches WHERE lot = 'A'"
	c, batch := s.as("admin"), "/batches/"+s.id("batches")
	form := c.get(batch).form("move")
	s.sell("2")
	c.post(batch, with(form, "location", "Z-1")).has(ok, "Moved to Z-1")
	c.post(batch, form.Encode()).has(ok, "Moved to Z-1") // a second click
	s.expect(places, "Z-1 8")

	form = c.get(batch).form("move")
	s.Admin.Must(t, "POST /v1/allocations/"+s.id("allocations")+"/returns",
		`{"restock": true, "lines": [{"sku": "MILK", "quantity": 1}]}`)
	c.post(batch, with(form, "location", "Z-2", "bucket", "sellable")).
		has(http.StatusUnprocessableEntity, "unless you move")
	c.post(batch, with(form, "bucket", "")).has(ok, "Moved to Z-2")
	s.expect(places, "Z-2 9")
}
