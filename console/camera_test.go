package console_test

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/boombuler/barcode"
	"github.com/boombuler/barcode/code128"
	"github.com/boombuler/barcode/datamatrix"
	"github.com/boombuler/barcode/ean"
	"github.com/boombuler/barcode/qr"
	"github.com/chromedp/chromedp"
)

var (
	cameraView = image.Rect(0, 0, 640, 480)
	fnc1       = string([]byte{datamatrix.FNC1})
)

// camera is the file that Chromium plays, over and over, from each time that a page turns the camera on.
type camera struct {
	t    *testing.T
	path string
}

func openBrowserWithCamera(t *testing.T, base string) (browser, camera) {
	c := camera{t, filepath.Join(t.TempDir(), "camera.y4m")}
	c.show(c.blank())
	return openBrowser(t, base, chromedp.Flag("use-fake-device-for-media-stream", true),
		chromedp.Flag("use-fake-ui-for-media-stream", true),
		chromedp.Flag("use-file-for-fake-video-capture", c.path)), c
}

func (c camera) blank() *image.Gray {
	picture := image.NewGray(cameraView)
	draw.Draw(picture, cameraView, image.White, image.Point{}, draw.Src)
	return picture
}

func (c camera) picture(symbol barcode.Barcode, err error) *image.Gray {
	if err == nil {
		symbol, err = barcode.Scale(symbol, 560, 200)
	}
	if err != nil {
		c.t.Fatal(err)
	}
	picture := c.blank()
	draw.Draw(picture, symbol.Bounds().Add(image.Pt(40, 140)), symbol, image.Point{}, draw.Src)
	return picture
}

// show gives each picture half a second.
func (c camera) show(pictures ...*image.Gray) {
	video := fmt.Appendf(nil, "YUV4MPEG2 W%d H%d F2:1 Ip A1:1 C420jpeg\n", cameraView.Dx(), cameraView.Dy())
	for _, picture := range pictures {
		noColour := bytes.Repeat([]byte{128}, len(picture.Pix)/2)
		video = slices.Concat(video, []byte("FRAME\n"), picture.Pix, noColour)
	}
	if err := os.WriteFile(c.path+".new", video, 0o600); err != nil {
		c.t.Fatal(err)
	}
	if err := os.Rename(c.path+".new", c.path); err != nil {
		c.t.Fatal(err)
	}
}

func TestTheCameraReadsEachKindOfSymbolAndCountsAHeldPackOnce(t *testing.T) {
	t.Parallel()
	b, c := openBrowserWithCamera(t, milkShop(t).URL)
	b.resize(phone)
	b.signIn("admin")
	b.open("/till")
	b.until(`performance.getEntriesByType("resource").every(({name}) => !/decoder|zxing/.test(name))`)
	var lines []string
	for _, pack := range []struct {
		picture *image.Gray
		line    string
	}{
		{c.picture(ean.Encode(milkGTIN[1:])), "1 MILK"},
		{c.picture(code128.Encode(string(code128.FNC1) + milkOf("A"))), "1 MILK A"},
		{c.picture(datamatrix.Encode(fnc1 + milkOf("B") + fnc1 + "303")), "3 MILK B"},
		{c.picture(qr.Encode("https://example.com/01/"+milkGTIN+"/10/Q", qr.M, qr.Auto)), "1 MILK Q"},
	} {
		c.show(pack.picture)
		b.click("#camera-button")
		lines = append(lines, pack.line)
		b.lists(strings.Join(lines, ", "))
		b.until(`document.querySelector("video").currentTime > 1.5`)
		b.look("till-camera")
		b.click("#camera-button")
		b.lists(strings.Join(lines, ", "))
	}
}

func TestAPickerWithAPhonePicksOnePackAfterAnother(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	b, c := openBrowserWithCamera(t, s.URL)
	b.resize(phone)
	b.signIn("admin")
	b.open("/picking/" + s.hold("2"))
	pack := c.picture(datamatrix.Encode(fnc1 + milkOf("A") + fnc1 + "301"))
	c.show(pack, pack, c.blank(), c.blank(), c.blank())
	b.click("#camera-button")
	b.see("Picked.")
	b.look("pick-camera")
	b.see("All picked")
}

func TestTheCameraSaysWhenItNeedsHTTPS(t *testing.T) {
	t.Parallel()
	// Browsers trust plain HTTP from their own machine alone, so the server gets a name.
	b := openBrowser(t, strings.Replace(milkShop(t).URL, "127.0.0.1", "shop.test", 1),
		chromedp.Flag("host-resolver-rules", "MAP shop.test 127.0.0.1, MAP * ~NOTFOUND"))
	b.resize(phone)
	b.signIn("admin")
	b.open("/till")
	b.click("#camera-button")
	b.see("The camera needs HTTPS")
	b.look("camera-needs-https")
	b.scan(milkOf("A"))
	b.lists("1 MILK A")
}
