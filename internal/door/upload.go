package door

import (
	"io"
	"net/http"
	"time"
)

// uploadPause is how long a client may send nothing.
const uploadPause = 30 * time.Second

// Upload returns the request's body as a file that may take as long as SlowTimeout, if it keeps coming.
func Upload(w http.ResponseWriter, r *http.Request) io.ReadCloser {
	if r.ContentLength == 0 {
		return r.Body // a deadline would fall on the server's own watch for a closed connection
	}
	return upload{r.Body, http.NewResponseController(w), time.Now().Add(SlowTimeout)}
}

type upload struct {
	io.ReadCloser
	connection *http.ResponseController
	end        time.Time
}

func (u upload) Read(p []byte) (int, error) {
	// It fails only where there are no deadlines.
	_ = u.connection.SetReadDeadline(time.Now().Add(min(uploadPause, time.Until(u.end))))
	return u.ReadCloser.Read(p)
}
