package main

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// uploadProgress shows a bar while it is read, then a spinner until it is stopped. Only a terminal sees them.
type uploadProgress struct {
	file *io.SectionReader
	out  io.Writer

	mu  sync.Mutex // the transport may still be reading when a refusal arrives
	bar *progressbar.ProgressBar
}

func newUploadProgress(out io.Writer, file *io.SectionReader) *uploadProgress {
	p := &uploadProgress{file: file, out: out}
	if terminal, ok := out.(*os.File); ok && term.IsTerminal(int(terminal.Fd())) {
		p.show(file.Size(), "Sending", progressbar.OptionShowBytes(true))
	}
	return p
}

func (p *uploadProgress) show(size int64, what string, detail progressbar.Option) {
	p.bar = progressbar.NewOptions64(size, progressbar.OptionSetWriter(p.out), progressbar.OptionSetDescription(what),
		detail,
		progressbar.OptionThrottle(50*time.Millisecond), progressbar.OptionClearOnFinish(),
		progressbar.OptionSetRenderBlankState(true))
}

func (p *uploadProgress) Read(buffer []byte) (int, error) {
	n, err := p.file.Read(buffer)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil && n > 0 {
		_ = p.bar.Add(n)
		if sent, _ := p.file.Seek(0, io.SeekCurrent); sent == p.file.Size() {
			p.show(-1, "Importing", progressbar.OptionSetElapsedTime(true))
		}
	}
	return n, err
}

func (p *uploadProgress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Finish()
		p.bar = nil
	}
}
