package sheet

import (
	"io"
	"mime"
	"net/http"
	"strconv"
	"time"
)

// Send replies with a finished file, as a download. A client knows from its length whether all of it arrived.
func Send(w http.ResponseWriter, name string, format Format, file io.ReadSeeker) error {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	w.Header().Set("Content-Type", format.ContentType())
	w.Header().Set("Content-Length", strconv.FormatInt(size, 10))
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name + "." + string(format)}))
	for connection := http.NewResponseController(w); ; {
		_ = connection.SetWriteDeadline(time.Now().Add(partTimeout)) // it fails only where there are no deadlines
		if _, err := io.CopyN(w, file, partSize); err != nil {
			return nil // all is sent, or the client has gone
		}
	}
}

// A client must take so much in so long.
const (
	partSize    = 256 << 10
	partTimeout = time.Minute
)
