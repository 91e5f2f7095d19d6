package console_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// wifi stands between a browser and the server. While it is down, requests arrive and their answers are lost.
type wifi struct {
	URL     string
	stalled sync.RWMutex // requests wait while a test holds it

	mu   sync.Mutex
	down bool
	keys []string // of the forms whose answers it lost
}

func (s shop) behindWiFi() *wifi {
	server, _ := url.Parse(s.URL)
	proxy, w := httputil.NewSingleHostReverseProxy(server), new(wifi)
	router := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		w.stalled.RLock()
		defer w.stalled.RUnlock()
		if !w.isDown() {
			proxy.ServeHTTP(reply, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		proxy.ServeHTTP(httptest.NewRecorder(), r)
		w.lose(string(body))
		panic(http.ErrAbortHandler)
	}))
	s.t.Cleanup(router.Close)
	w.URL = router.URL
	return w
}

// stallDuring lets no request through until the work is done.
func (w *wifi) stallDuring(work func()) {
	w.stalled.Lock()
	defer w.stalled.Unlock()
	work()
}

func (w *wifi) setDown(down bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.down = down
}

func (w *wifi) isDown() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.down
}

func (w *wifi) lose(body string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if form, _ := url.ParseQuery(body); len(form) > 0 {
		w.keys = append(w.keys, form.Get("key"))
	}
}

func (w *wifi) lost() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.keys)
}
