package budget

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fefo/fefo/internal/fault"
)

func TestACallerGetsItsShareAndAllCallersTheTotal(t *testing.T) {
	t.Parallel()
	b := New(Limits{Total: 5, Share: 3})
	var held Held
	for _, c := range []struct {
		caller Caller
		amount int64
		want   fault.Code
	}{
		{Token("sam"), 99, ""}, // counts as its whole share
		{Token("sam"), 1, fault.Overloaded},
		{Person("sam"), 1, ""},
		{Stranger("192.0.2.1:80"), 2, fault.Overloaded},
		{Stranger("192.0.2.1:81"), 1, ""},
		{theServer, 1, fault.Overloaded},
	} {
		if err := held.Take(For(t.Context(), c.caller), b, c.amount); fault.CodeOf(err) != c.want {
			t.Errorf("%v asks for %d, and gets %v", c.caller, c.amount, err)
		}
	}
	held.Release()
	if len(b.shares) > 0 || !b.total.TryAcquire(5) {
		t.Errorf("not all came back: %v", b.shares)
	}
}

func TestACallerThatWaitsForItsShareHoldsNobodyUp(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		b := New(Limits{Total: 2, Share: 1, Wait: time.Second})
		take := func(ctx context.Context) <-chan error {
			outcome := make(chan error, 1)
			go func() { outcome <- new(Held).Take(ctx, b, 1) }()
			synctest.Wait()
			return outcome
		}
		hog := For(t.Context(), Token("hog"))
		release, _ := b.Take(hog, 1)
		second, third := take(hog), take(hog)
		if other := take(For(t.Context(), Token("till"))); len(other) == 0 || <-other != nil {
			t.Error("another caller had to wait")
		}
		release()
		if second, third := <-second, <-third; second != nil || fault.CodeOf(third) != fault.Overloaded {
			t.Errorf("the next in line got %v, and the last %v", second, third)
		}
	})
}
