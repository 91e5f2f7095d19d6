package console

import (
	"fmt"
	"image"
	"image/color"
	"regexp"
	"strings"

	"github.com/boombuler/barcode/code128"
	"github.com/boombuler/barcode/qr"

	"github.com/fefo/fefo/allocation"
)

// barcode is a symbol as a path, measured in its narrowest bars. A linear one is 1 high.
type barcode struct {
	Text, Bars    string
	Width, Height int
}

// The blank that a scanner needs around a symbol.
const (
	linearQuietZone = 10
	squareQuietZone = 4
)

func barcodeOf(id allocation.ID) (barcode, error) { return linearCode(id.String()) }

// fitsLinear matches what Code 128 can hold on the width of a label.
var fitsLinear = regexp.MustCompile(`^[ -~]{1,20}$`)

// labelOf prefers Code 128, which every scanner reads.
func labelOf(text string) (barcode, error) {
	if fitsLinear.MatchString(text) {
		return linearCode(text)
	}
	symbol, err := qr.Encode(text, qr.M, qr.Unicode)
	if err != nil {
		return barcode{}, err
	}
	return drawn(text, symbol, image.Pt(squareQuietZone, squareQuietZone)), nil
}

func linearCode(text string) (barcode, error) {
	symbol, err := code128.Encode(text)
	if err != nil {
		return barcode{}, err
	}
	return drawn(text, symbol, image.Pt(linearQuietZone, 0)), nil
}

func drawn(text string, symbol image.Image, margin image.Point) barcode {
	var bars strings.Builder
	size := symbol.Bounds().Size()
	for y := range size.Y {
		for x := range size.X {
			if color.GrayModel.Convert(symbol.At(x, y)) == (color.Gray{}) {
				fmt.Fprintf(&bars, "M%d %dh1v1h-1z", margin.X+x, margin.Y+y)
			}
		}
	}
	return barcode{text, bars.String(), size.X + 2*margin.X, size.Y + 2*margin.Y}
}
