package stockfile

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

var errMissingPart = errors.New("a part is missing")

type workbookIndex struct {
	XMLName    xml.Name `xml:"workbook"`
	Properties struct {
		Date1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Sheets []struct {
		Name  string `xml:"name,attr"`
		ID    string `xml:"id,attr"`
		State string `xml:"state,attr"`
	} `xml:"sheets>sheet"`
	Calculation struct {
		OnLoad    bool `xml:"fullCalcOnLoad,attr"`
		Completed bool `xml:"calcCompleted,attr"`
	} `xml:"calcPr"`
}

type relationships struct {
	Links []struct {
		ID     string `xml:"Id,attr"`
		Type   string `xml:"Type,attr"`
		Target string `xml:"Target,attr"`
	} `xml:"Relationship"`
}

// load reads all but the sheets' cells.
func (b *workbook) load(content *io.SectionReader) error {
	archive, err := openArchive(content)
	if err != nil {
		return err
	}
	b.parts = archive.parts
	name, err := b.indexName()
	if err != nil {
		return err
	}
	return b.loadIndex(name)
}

// indexName finds the part that lists the sheets.
func (b *workbook) indexName() (string, error) {
	var related relationships
	err := b.unmarshal("_rels/.rels", &related)
	if err != nil && !errors.Is(err, errMissingPart) {
		return "", err
	}
	for _, link := range related.Links {
		if path.Base(link.Type) == "officeDocument" {
			return resolve("", link.Target), nil
		}
	}
	return "xl/workbook.xml", nil
}

func (b *workbook) loadIndex(name string) error {
	folder, file := path.Split(name)
	var index workbookIndex
	index.Calculation.Completed = true // unless the file says otherwise
	var related relationships
	err := errors.Join(b.unmarshal(name, &index), b.unmarshal(folder+"_rels/"+file+".rels", &related))
	if err != nil {
		return err
	}
	if len(index.Sheets) > MaxSheets {
		return tooLarge("excess.sheets", fault.Int("max", MaxSheets))
	}
	b.date1904 = index.Properties.Date1904
	b.isStale = index.Calculation.OnLoad || !index.Calculation.Completed
	return b.follow(folder, index, related)
}

// follow loads the shared strings and styles, and finds each sheet's part. It visits no part twice.
func (b *workbook) follow(folder string, index workbookIndex, related relationships) error {
	sheetPaths, visited := map[string]string{}, map[string]bool{}
	for _, link := range related.Links {
		target := resolve(folder, link.Target)
		if visited[target] {
			continue
		}
		visited[target] = true
		var err error
		switch path.Base(link.Type) {
		case "worksheet":
			sheetPaths[link.ID] = target
		case "sharedStrings":
			err = b.loadStrings(target)
		case "styles":
			err = b.loadFormats(target)
		}
		if err != nil && !errors.Is(err, errMissingPart) {
			return err
		}
	}
	for _, sheet := range index.Sheets {
		if target, found := sheetPaths[sheet.ID]; found {
			isHidden := sheet.State == "hidden" || sheet.State == "veryHidden"
			b.sheets = append(b.sheets, sheetPart{sheet.Name, target, isHidden})
			delete(sheetPaths, sheet.ID)
		}
	}
	return nil
}

// resolve returns the key of the part that a link in the folder points at.
func resolve(folder, target string) string {
	if strings.HasPrefix(target, "/") {
		folder = ""
	}
	return path.Join(folder, partKey(target))
}

func partKey(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

func (b *workbook) open(name string, maxSize uint64) (io.ReadCloser, error) {
	part := b.parts[name]
	if part == nil {
		return nil, errMissingPart
	}
	if part.UncompressedSize64 > maxSize {
		return nil, tooLarge("excess.part_size",
			fault.Text("part", fmt.Sprintf("%.60s", name)), fault.Int("max", maxSize>>20))
	}
	return part.Open()
}

func (b *workbook) unmarshal(name string, into any) error {
	content, err := b.open(name, maxIndexPartSize)
	if err != nil {
		return err
	}
	defer content.Close()
	return xml.NewTokenDecoder(newBoundedXML(content)).Decode(into)
}
