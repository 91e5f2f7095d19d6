package drills

import (
	"math"
	"net/http"
	"testing"

	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
)

func TestACommitWhoseAnswerIsLostIsSettledByItsKey(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Cluster(t)
	wire := fefotest.NewWire(t, cluster.Addr())
	t.Cleanup(wire.Close)
	server := fefotest.Serve(t, "--database-url", pgtest.URLAt(wire.Addr()))
	stock(t, server, 2, "W1")
	tills := newTills(t, server)

	// After one lost answer, the server looks the key up by itself.
	wire.LoseCommitAnswers(1)
	settled := sale{"W1", "settled"}
	reply := settled.sendOnce(t, server)
	wantStatus(t, "a sale that lost one answer", reply, http.StatusCreated)
	tills.note(settled, reply)
	if lost := wire.LostAnswers(); lost != 1 {
		t.Fatalf("%d answers were lost, want 1", lost)
	}

	// While no answer gets through, it says that it does not know. The retry gets what
	// was decided then, although a new decision would go the other way.
	for _, c := range []struct {
		key     string
		restock int
		status  int
	}{{"last-unit", 0, http.StatusCreated}, {"sold-out", plenty, http.StatusConflict}} {
		wire.LoseCommitAnswers(math.MaxInt)
		s := sale{"W1", c.key}
		if reply := s.sendOnce(t, server); reply.Get("code") != "outcome_unknown" ||
			reply.Header.Get("Retry-After") == "" {
			t.Fatalf("%s: got %d %s, want outcome_unknown with Retry-After", s.key, reply.Status, reply.Body)
		}
		wire.LoseCommitAnswers(0)
		if c.restock > 0 {
			receive(t, server.Admin(), "W1", "B", c.restock)
		}
		wantStatus(t, "the retry of "+s.key, tills.buy(s), c.status)
		server.Admin().Must(t, "GET /v1/operations/"+s.key+"?warehouse=W1", "")
	}

	// Under load, a whole group loses its answer.
	stop := tills.trade()
	for _, answers := range []int{1, 2, 5} {
		want := wire.LostAnswers() + answers
		wire.LoseCommitAnswers(answers)
		pgtest.Eventually(t, "the answers are lost", func() bool { return wire.LostAnswers() == want })
		tills.waitForSales()
	}
	stop()
	tills.judge(cluster.URL())
}
