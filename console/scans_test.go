package console_test

import (
	"crypto/rand"
	"encoding/json"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fefo/fefo/test/servertest"
)

var (
	hiddenOrTyped = regexp.MustCompile(`<input [^>]*>`)
	attribute     = regexp.MustCompile(`(name|value|type)="([^"]*)"`)
)

// fields returns what a browser would send of a page's draft, apart from its menus and boxes to tick.
func (a answer) fields() url.Values {
	values := url.Values{}
	_, form, _ := strings.Cut(a.body, `<main`)
	for _, input := range hiddenOrTyped.FindAllString(form, -1) {
		attributes := map[string]string{}
		for _, match := range attribute.FindAllStringSubmatch(input, -1) {
			attributes[match[1]] = html.UnescapeString(match[2])
		}
		if attributes["type"] != "checkbox" || strings.Contains(input, " checked") {
			values.Add(attributes["name"], attributes["value"])
		}
	}
	return values
}

// form is fields for the form that lies in the element with that id.
func (a answer) form(id string) url.Values {
	a.t.Helper()
	_, rest, found := strings.Cut(a.body, ` id="`+id+`"`)
	if !found {
		a.t.Fatalf("%s has no #%s", a.path, id)
	}
	form, _, _ := strings.Cut(rest, "</form>")
	return answer{body: "<main" + form}.fields()
}

// with types into a form: a name, its value, and so on.
func with(form url.Values, typed ...string) string {
	for pair := range slices.Chunk(typed, 2) {
		form.Set(pair[0], pair[1])
	}
	return form.Encode()
}

// scanAndBook scans into an empty draft, and presses its button.
func (c client) scanAndBook(path, menus, barcode, button string) answer {
	drafted := c.post(path, "do=draft&find="+url.QueryEscape(barcode)).has(ok)
	return c.post(path, drafted.fields().Encode()+"&"+menus+"&book="+button)
}

// A door sends one scan through a form of the console, or through its call of the API.
type door struct {
	form func(s shop, c client, barcode string) answer
	call func(s shop, line string) servertest.Reply
}

func keyed(s shop, route, body string) servertest.Reply {
	return s.Admin.Do(s.t, route, body, "Idempotency-Key", rand.Text())
}

func sold(s shop) string {
	return s.Admin.Must(s.t, "POST /v1/allocations",
		`{"warehouse": "W1", "lines": [{"sku": "MILK", "quantity": 3}]}`).Get("id")
}

var doors = map[string]door{
	"till": {
		func(_ shop, c client, barcode string) answer {
			return c.scanAndBook("/till", "warehouse=W1", barcode, "sell")
		},
		func(s shop, line string) servertest.Reply {
			return keyed(s, "POST /v1/allocations", `{"warehouse": "W1", "lines": [{`+line+`}]}`)
		},
	},
	"hold": {
		func(_ shop, c client, barcode string) answer {
			return c.scanAndBook("/till", "warehouse=W1", barcode, "hold")
		},
		func(s shop, line string) servertest.Reply {
			return keyed(s, "POST /v1/allocations", `{"warehouse": "W1", "mode": "hold", "lines": [{`+line+`}]}`)
		},
	},
	"transfer": {
		func(_ shop, c client, barcode string) answer {
			return c.scanAndBook("/transfers/new", "from=W1&to=W2", barcode, "transfer")
		},
		func(s shop, line string) servertest.Reply {
			return keyed(s, "POST /v1/transfers", `{"from": "W1", "to": "W2", "lines": [{`+line+`}]}`)
		},
	},
	"receipt": {
		func(_ shop, c client, barcode string) answer {
			first := c.scanAndBook("/receive", "warehouse=W2", barcode, "receipt")
			if question := regexp.MustCompile(`name="dates_checked" value="(\w+)"`).FindStringSubmatch(
				first.body); question != nil {
				return c.post("/receive",
					first.fields().Encode()+"&warehouse=W2&book=receipt&dates_checked="+question[1])
			}
			return first
		},
		func(s shop, line string) servertest.Reply {
			return keyed(s, "POST /v1/receipts", `{"warehouse": "W2", "lines": [{`+line+`}]}`)
		},
	},
	"pick": {
		func(s shop, c client, barcode string) answer {
			return c.post("/picking/"+s.hold("2"),
				"do=scan&quantity=1&batch_id="+s.id("batches")+"&barcode="+url.QueryEscape(barcode))
		},
		func(s shop, line string) servertest.Reply {
			return keyed(s, "POST /v1/allocations/"+s.hold("2")+"/picks",
				`{"quantity": 1, "batch_id": "`+s.id("batches")+`", `+line+`}`)
		},
	},
	"return": {
		func(s shop, c client, barcode string) answer {
			return c.post("/orders/"+sold(s),
				"do=return&restock=true&lines.0.sku=MILK&lines.0.quantity=&lines.0.lot="+url.QueryEscape(barcode))
		},
		func(s shop, line string) servertest.Reply {
			return keyed(s, "POST /v1/allocations/"+sold(s)+"/returns", `{"restock": true, "lines": [{`+line+`}]}`)
		},
	},
}

func TestAScanDoesTheSameInEveryFormAsInItsCall(t *testing.T) {
	t.Parallel()
	const books = `SELECT concat((SELECT string_agg(concat_ws(' ', warehouse_id, lot, expires_on, quantity,
		frozen_quantity, locked_quantity), ', ' ORDER BY id) FROM batches),
		(SELECT string_agg(concat(' ', kind, scanned), '' ORDER BY id) FROM ledger))`
	pack := "01" + milkGTIN
	for name, d := range doors {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			byForm, byCall := milkShop(t), milkShop(t)
			c := byForm.as("admin")
			for _, barcode := range []string{
				milkGTIN[1:],
				pack + "17200101", pack + "1720010110A", pack + "10A\x1d21S-77", pack + "10B\x1d16200101",
				pack + "1760013110B", pack + "10A\x1d302",
			} {
				line, _ := json.Marshal(barcode)
				page, reply := d.form(byForm, c, barcode), d.call(byCall, `"barcode": `+string(line))
				if (page.status < 300) != (reply.Status < 300) || byForm.value(books) != byCall.value(books) {
					t.Fatalf("%q: the form gave %d and %s\nthe call gave %d and %s", barcode, page.status,
						byForm.value(books), reply.Status, byCall.value(books))
				}
			}
		})
	}
}

func TestTheTillKeepsEachPacksSerial(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.as("admin")
	first := c.post("/till", "do=draft&find="+url.QueryEscape("(01)"+milkGTIN+"(21)S1")).fields()
	first.Set("find", "(01)"+milkGTIN+"(21)S2")
	c.post("/till", c.post("/till", first.Encode()).fields().Encode()+"&warehouse=W1&book=sell").has(ok, "Sold")
	if order := s.Admin.Must(t, "GET /v1/allocations", ""); order.Get("items.0.lines.0.serial")+
		order.Get("items.0.lines.1.serial") != "S1S2" {
		t.Errorf("got %s", order.Body)
	}
}

func TestADeliveryIsAskedAboutAnotherDateAndBookedOnceAfterBack(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.as("admin")
	scan := "do=draft&key=first&find=" + url.QueryEscape("(01)"+milkGTIN+"(17)720131(10)A")
	asked := c.post("/receive", c.post("/receive", scan).fields().Encode()+"&warehouse=W2&book=1").has(ok,
		"Nothing is booked yet", "31 Jan 2072")
	s.expect("SELECT count(*) FROM batches", "2")
	answer := "&warehouse=W2&book=1&dates_checked=" +
		regexp.MustCompile(`name="dates_checked" value="(\w+)"`).FindStringSubmatch(asked.body)[1]
	c.post("/receive", asked.fields().Encode()+answer).has(ok, "Received 1 batch", "on record with")
	c.post("/receive", c.post("/receive", scan).fields().Encode()+answer).has(ok, "booked already")
	s.expect("SELECT count(*) FROM batches", "3")
}

func TestAReturnTakesItsQuantityFromTheScanAndNeverFromAPreset(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.Admin.Must(t, "PUT /v1/products/HAM",
		`{"name": "Ham", "unit": "kg", "quantity_decimals": 3, "gtins": ["4006381333931"]}`)
	s.Admin.Must(t, "POST /v1/receipts",
		`{"warehouse": "W1", "lines": [{"sku": "HAM", "lot": "12345670", "quantity": 5}]}`)
	order := "/orders/" + s.Admin.Must(t, "POST /v1/allocations",
		`{"warehouse": "W1", "lines": [{"sku": "HAM", "quantity": 5}]}`).Get("id")
	c := s.as("admin")
	takeBack := func(lot, quantity string) answer {
		form := c.get(order).form("return")
		if quantity != "" {
			form.Set("lines.0.quantity", quantity)
		}
		return c.post(order, with(form, "lines.0.sku", "HAM", "lines.0.lot", lot))
	}
	const weighed = "(01)04006381333931(3103)000250(10)12345670"
	takeBack(weighed, "").has(ok, "0.25 returned")
	takeBack("", "").has(http.StatusUnprocessableEntity, "quantity is required")
	takeBack(weighed, "0.1").has(ok, "0.35 returned")
	takeBack("4006381333931", "1").has(ok, "1.35 returned")
	takeBack("12345670", "1").has(ok, "2.35 returned") // a lot, though its check digit is good
}

func TestTheBasketShowsWhichScannedPackIsExpired(t *testing.T) {
	t.Parallel()
	b := openBrowser(t, milkShop(t).URL)
	b.signIn("admin")
	b.open("/till")
	b.choose("main [name=warehouse]", "W1")
	b.fill("[name=find]", "(01)"+milkGTIN+"(17)600101(10)B\r")
	b.see("1 Jan 2060")
	b.scan("(01)" + milkGTIN + "(17)200101(10)A")
	b.see("1 Jan 2020")
	b.click("[value=sell]")
	b.see("this pack is expired")
	b.until(`/A.*Expired.*1 Jan 2020/s.test(document.querySelector(".draft li:nth-child(2) .scanned").innerText)`)
	b.lookAtBothWidths("till-expired", desktop)
}
