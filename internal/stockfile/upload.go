package stockfile

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"

	"github.com/fefo/fefo/internal/fault"
)

// Upload is a stock file on disk, from which it is read as often as that takes. Close it once its rows are booked.
type Upload struct {
	Digest string // the bytes of its SHA-256

	spool    *os.File
	content  *io.SectionReader
	lineEnds lineEnds
	budget   *budget
	reserved int64
}

// Receive copies a file to the temporary directory. An error of the body is returned as it is.
func Receive(body io.Reader) (*Upload, error) {
	spool, err := os.CreateTemp("", "fefo-import-")
	if err != nil {
		return nil, fmt.Errorf("keep the upload: %w", err)
	}
	upload := &Upload{spool: spool, budget: processBudget()}
	// Without a name, the file goes when it is closed, or when the server dies.
	err = os.Remove(spool.Name())
	if err == nil {
		err = upload.fill(body)
	}
	if err != nil {
		return nil, cmp.Or(err, spool.Close())
	}
	return upload, nil
}

func (u *Upload) fill(body io.Reader) error {
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(u.spool, hash, &u.lineEnds), io.LimitReader(body, MaxFileSize+1))
	if size > MaxFileSize {
		return tooLarge("excess.size", fault.Int("max", MaxFileSize>>20))
	}
	u.Digest, u.content = string(hash.Sum(nil)), io.NewSectionReader(u.spool, 0, size)
	return err
}

// Content gives the file from its start.
func (u *Upload) Content() *io.SectionReader {
	return io.NewSectionReader(u.spool, 0, u.content.Size())
}

// Read reads the whole file or nothing, once other uploads have left enough memory for it. Call it once. Its error
// holds a fault.Error: invalid_request for a bad option, too_large beyond a limit, overloaded if the context ends
// while it waits, else invalid_file within a Refusal.
func (u *Upload) Read(ctx context.Context, opts Options) (*File, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	var err error
	u.reserved, err = u.budget.reserve(ctx, u.mostMemory(opts))
	if err != nil {
		return nil, err
	}
	return read(u.content, opts, memoryUse{limit: int(u.budget.size)})
}

// Close removes the file, and lets other uploads have the memory of its rows.
func (u *Upload) Close() error {
	u.budget.release(u.reserved)
	u.reserved = 0
	return u.spool.Close()
}

// mostMemory is what the import may come to need, as far as can be told without reading the file.
func (u *Upload) mostMemory(opts Options) int64 {
	size, rows := u.content.Size(), 1+max(u.lineEnds.feeds, u.lineEnds.returns)
	if startsWith(u.content, zipSignature) {
		archive, err := openArchive(u.content)
		if err != nil {
			return 0 // reading it fails in the same way
		}
		size = archive.unzippedSize
		rows = size / leastRowXML
	}
	const perByte = 4 // text grows as it is decoded, and a short amount takes many times its size
	perRow := rowMemory + goodsMemory + bookedRowMemory + max(bookedProductMemory, plannedRowMemory)
	if opts.IsCatalogue {
		perRow += catalogueRowMemory
	}
	return rows*int64(perRow) + size*perByte
}

// lineEnds counts both kinds in what is written to it.
type lineEnds struct{ feeds, returns int64 }

func (l *lineEnds) Write(data []byte) (int, error) {
	l.feeds += int64(bytes.Count(data, []byte("\n")))
	l.returns += int64(bytes.Count(data, []byte("\r")))
	return len(data), nil
}
