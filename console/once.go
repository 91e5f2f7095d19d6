package console

import (
	"context"
	"sync"
	"time"
)

// repeatWindow is how long a server remembers an action that has no stored key.
const repeatWindow = 10 * time.Minute

// recentActions holds the outcomes of forms whose methods take no idempotency key.
type recentActions struct{ outcomes sync.Map }

// once gives the same form, sent again, the outcome of its first success.
func once(run action) action {
	return func(v *visit) (done, error) {
		form := v.cookie(sessionCookie) + v.typed.Encode()
		key := digest([]byte(form))
		outcome, repeated := v.recent.outcomes.LoadOrStore(key, sync.OnceValues(func() (done, error) {
			v.ctx = context.WithoutCancel(v.ctx) // a second click cancels the first request
			return run(v)
		}))
		next, err := outcome.(func() (done, error))()
		if err != nil {
			v.recent.outcomes.Delete(key)
		} else if !repeated {
			recent := &v.recent
			time.AfterFunc(repeatWindow, func() { recent.outcomes.Delete(key) })
		}
		return next, err
	}
}
