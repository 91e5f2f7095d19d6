package stockfile

import (
	"archive/zip"
	"io"

	"github.com/fefo/fefo/internal/fault"
)

// maxPartListSize is enough for a picture on each of 50,000 rows.
const maxPartListSize = 4 << 20

// archive is the zip file that holds a workbook's parts.
type archive struct {
	parts        map[string]*zip.File // by partKey
	unzippedSize int64
}

func openArchive(content *io.SectionReader) (archive, error) {
	input := &partListMeter{content: content, isListing: true}
	list, err := zip.NewReader(input, content.Size())
	if err != nil {
		return archive{}, err
	}
	input.isListing = false
	opened := archive{parts: map[string]*zip.File{}}
	// archive/zip fails a part that outgrows its declared size, so the declarations can be trusted.
	for _, part := range list.File {
		opened.unzippedSize += int64(min(part.UncompressedSize64, MaxUnzippedSize+1))
		if opened.unzippedSize > MaxUnzippedSize {
			return archive{}, tooLarge("excess.unzipped_size", fault.Int("max", MaxUnzippedSize>>30))
		}
		opened.parts[partKey(part.Name)] = part
	}
	return opened, nil
}

// partListMeter bounds the list of parts, which archive/zip holds in memory at several times its size.
type partListMeter struct {
	content   io.ReaderAt
	isListing bool
	listed    int
}

func (m *partListMeter) ReadAt(buffer []byte, offset int64) (int, error) {
	if m.isListing {
		m.listed += len(buffer)
		if m.listed > maxPartListSize {
			return 0, tooLarge("excess.parts")
		}
	}
	return m.content.ReadAt(buffer, offset)
}
