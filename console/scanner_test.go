package console_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/fefo/fefo/internal/access"
)

const (
	misreadGTIN = "9521234000014"
	unknownGTIN = "4006381333931"
)

// milkOf is what a scanner types for a pack of that lot.
func milkOf(lot string) string { return "01" + milkGTIN + "10" + lot }

// listen notes the sounds that the page makes from now on.
func (b browser) listen() {
	b.until(`(window.sounds = [], OscillatorNode.prototype.start = new Proxy(OscillatorNode.prototype.start, {
		apply: (start, voice, when) => (sounds.push(voice.type == "sine" ? "beep" : "buzz"), start.apply(voice, when))
	}))`)
}

func (b browser) hear(sounds string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`sounds.join(" ") == %q`, sounds))
}

func (b browser) holds(selector, value string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`document.querySelector(%q)?.value == %q`, selector, value))
}

// lists waits for a draft's lines, given as "2 MILK A, 1 MILK B".
func (b browser) lists(lines string) {
	b.t.Helper()
	b.ready("form[data-draft]")
	b.until(fmt.Sprintf(`[...document.querySelectorAll(".draft > ol > li")].map((line) => ["quantity", "sku", "lot"]
		.map((name) => line.querySelector("[name$=" + name + "]").value).join(" ").trim()).join(", ") == %q`, lines))
}

func TestScansOnASlowNetworkAreAnsweredInOrderAndAMisreadSpoilsNoOther(t *testing.T) {
	t.Parallel()
	network := milkShop(t).behindWiFi()
	b := openBrowser(t, network.URL)
	b.signIn("admin")
	b.open("/till")
	b.listen()
	network.stallDuring(func() {
		b.scanAtOnce(milkOf("B"), misreadGTIN, milkOf("A\x1d302"), milkOf("B"))
		b.see("4 scans waiting")
	})
	b.lists("2 MILK B, 2 MILK A")
	b.see("wrong check digit: scan again")
	b.until(`sounds.slice(-4).join(" ") == "beep buzz beep beep"`) // a long stall buzzes too
	b.holds("[name=find]", "")
	b.lookAtBothWidths("till-misread", desktop)
}

func TestAScanIsAScanWhereverTheFocusIs(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	b.open("/receive")
	b.choose("main [name=warehouse]", "W2")
	b.scan(milkOf("N"))
	b.fill(`[name="lines.0.quantity"]`, "5")
	b.scan(milkOf("N"))
	b.lists("6 MILK N")
	for i, focused := range []string{
		"[name=supplier_ref]", "main [name=warehouse]", "[type=date]", "[name=book]", "nav a", "[name=find]",
	} {
		b.do(chromedp.Focus(b.ready(focused)))
		b.scan(milkOf("N"))
		b.lists(fmt.Sprint(7+i, " MILK N"))
	}
	b.until(`(document.activeElement.blur(),
		addEventListener("keyup", () => document.querySelector("[name=find]").focus(), {once: true}), true)`)
	b.scan(milkOf("N"))
	b.lists("13 MILK N") // though the focus moved in the middle of it
	b.holds("[name=supplier_ref]", "")
	b.holds("main [name=warehouse]", "W2")
	b.holds("[type=date]", "")

	b.open("/batches/" + s.id("batches"))
	b.click("#adjust summary")
	b.fill("#adjust [name=quantity]", "1")
	b.scan(milkOf("A"))
	b.see("Nothing here takes a scan")
	b.holds("#adjust [name=quantity]", "1")
	b.do(chromedp.Focus(b.ready("#adjust [name=reason]")))
	b.scan(milkOf("A"))
	b.holds("#adjust [name=reason]", milkOf("A"))

	b.open("/stock")
	b.click("h1")
	b.scan(milkOf("A"))
	b.see("Whole milk · Lot A")
	b.scan(misreadGTIN)
	b.see("scan again")
	b.holds("[name=q]", misreadGTIN)
	s.expect("SELECT count(*) FROM ledger", "2")
}

func TestTextLeftInTheBoxIsAddedAndNothingIsSoldUntilItIsSeen(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	b := openBrowser(t, s.URL)
	b.beginBasket("B")
	b.fill("[name=find]", "whole")
	b.click("[value=sell]")
	b.see("Nothing is booked yet")
	b.lists("1 MILK B, 1 MILK")
	s.expect("SELECT count(*) FROM allocations", "0")
	b.click("[value=sell]")
	b.see("1 from B", "1 from A")
}

func TestAPickerScansAnOrderASwapAndTwoPacksWithoutAimingAtABox(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	order, network := s.hold("4"), s.behindWiFi()
	b := openBrowser(t, network.URL)
	b.resize(phone)
	b.signIn(s.hire(access.Picker))
	b.open("/picking")
	b.until(`document.activeElement.name == "order"`)
	b.click("h1")
	b.scan(order)

	b.click("#swap summary")
	b.do(chromedp.Focus(b.ready("[name=barcode]")))
	b.scan(milkOf("B"))
	b.see("Whole milk · Lot B")
	b.fill("#swap [name=quantity]", "1")
	b.fill("#swap [name=reason]", "Behind a pallet\r")
	b.see("0 of 2 picked")

	network.stallDuring(func() {
		b.scanAtOnce(misreadGTIN, milkOf("A"), milkOf("B"))
		b.see("2 scans waiting")
	})
	b.see("All picked", "scan again")
	b.look("pick-misread")
	b.click("#finish button")
	b.see("is finished")
	s.expect("SELECT string_agg(lot || ' ' || quantity, ', ' ORDER BY lot) FROM batches", "A 7, B 9")
}

func TestAReturnReadsAPackAndAsksAgainForAMisreadOne(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	b.open("/orders/" + sold(s))
	b.listen()
	b.scan(misreadGTIN)
	b.see("scan again")
	b.scan(milkOf("A\x1d302"))
	b.see("Whole milk · Lot A")
	b.hear("buzz beep")
	s.expect("SELECT sum(frozen_quantity) FROM batches", "0")
	b.click("#return .primary")
	b.see("The return is booked")
	s.expect("SELECT frozen_quantity FROM batches WHERE lot = 'A'", "2")
}

func TestWithNoConnectionThePickerIsToldThatRecallsCannotArrive(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	network := s.behindWiFi()
	b := openBrowser(t, network.URL)
	b.resize(phone)
	b.signIn(s.hire(access.Picker))
	b.open("/picking/" + s.hold("2"))
	network.setDown(true)
	b.see("Recalls cannot reach this screen")
	b.look("pick-no-recalls")
	s.Admin.Must(t, "POST /v1/recalls", `{"sku": "MILK", "lots": ["A"], "reason": "Glass"}`)
	network.setDown(false)
	b.see("A-10")
	b.until(`!document.querySelector(".offline")`)
}
