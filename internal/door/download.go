package door

import (
	"context"
	"io"
	"mime"
	"net/http"
	"strconv"
	"time"

	"github.com/fefo/fefo/internal/budget"
	"github.com/fefo/fefo/internal/sheet"
)

// Download makes a file and sends it, within the caller's share of exports.
func Download(
	ctx context.Context, w http.ResponseWriter, r *http.Request, budgets *budget.HTTP, open func() (*sheet.File, error),
) error {
	release, err := budgets.Exports.Take(ctx, 1)
	if err != nil {
		return err
	}
	defer release()
	AllowSlow(w, r)
	file, err := open()
	if err != nil {
		return err
	}
	defer file.Close()
	return send(w, file)
}

// send gives the file's length, from which a client knows whether all of it arrived.
func send(w http.ResponseWriter, file *sheet.File) error {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	w.Header().Set("Content-Type", file.Format.ContentType())
	w.Header().Set("Content-Length", strconv.FormatInt(size, 10))
	name := file.Name + "." + string(file.Format)
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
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
