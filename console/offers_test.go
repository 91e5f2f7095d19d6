package console_test

import (
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

// local signs in a person who has every role but admin, in that one warehouse.
func (s shop) local(warehouse string) client {
	name := "in-" + warehouse[1:]
	s.Admin.Must(s.t, "POST /v1/accounts", `{"name": "`+name+`", "password": "`+password+`",
		"roles": ["pos", "picker", "warehouse", "quality"], "warehouses": ["`+warehouse+`"]}`)
	return s.as(name)
}

// sendMilk returns the id of a transfer of two of lot A, from W1 to W2.
func (s shop) sendMilk() string {
	return s.Admin.Must(s.t, "POST /v1/transfers",
		`{"from": "W1", "to": "W2", "lines": [{"sku": "MILK", "quantity": "2"}]}`).Get("id")
}

func TestOnePersonWithSeveralRolesSellsReceivesAndRecalls(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.as("admin").post("/admin/people", "do=add&name=pat&roles=pos&roles=warehouse&password="+password).has(ok)
	c := s.as("pat")
	c.post("/till", "do=draft&book=sell&warehouse=W1&lines.0.sku=MILK&lines.0.quantity=3").has(ok)
	c.post("/receive", "do=draft&book=receive&warehouse=W1&lines.0.sku=MILK&lines.0.quantity=1&lines.0.lot=C"+
		"&lines.0.expires_on="+inDays(30)).has(ok)
	c.post("/recalls/new?sku=MILK", "do=block&reason=Glass&sku=MILK&lots=A").has(ok)
	s.expect("SELECT string_agg(kind, ' ' ORDER BY id) FROM ledger WHERE actor = 'pat'", "sale receipt recall")
	c.get("/picking").has(http.StatusForbidden, "has no role that may")
}

func TestEachEndOfATransferIsOfferedOnlyItsOwnSteps(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	transfer, sender, receiver := "/transfers/"+s.sendMilk(), s.local("W1"), s.local("W2")
	sender.get(transfer).has(ok, `id="cancel"`).lacks(`id="receive"`, `id="lose"`)
	receiver.get(transfer).has(ok, `id="receive"`, `id="lose"`).lacks(`id="cancel"`)
}

func TestARecallIsOfferedForLiftingOnlyToThoseWhoReachAllThatItCovers(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.local("W1")
	for warehouses, status := range map[string]int{
		`[]`: http.StatusForbidden, `["W1", "W2"]`: http.StatusForbidden, `["W1"]`: ok,
	} {
		recall := "/recalls/" + s.Admin.Must(t, "POST /v1/recalls",
			`{"sku": "MILK", "lots": ["A"], "reason": "Glass", "warehouses": `+warehouses+`}`).Get("id")
		if page := c.get(recall).has(ok); status == ok {
			page.has(ok, `id="lift"`)
		} else {
			page.lacks(`id="lift"`)
		}
		c.post(recall, "do=lift&reason=Safe").has(status)
	}
}

func TestASuspectIsOfferedForClearingOnlyToThoseWhoReachAllOfItsDelivery(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.Admin.Must(t, "POST /v1/receipts", `{"warehouse": "W1", "lines": [
		{"sku": "MILK", "lot": "K105", "quantity": "5", "expires_on": "`+inDays(5)+`"}]}`)
	c, transfer := s.local("W1"), "/v1/transfers/"+s.sendMilk()
	recall := "/recalls/" + s.Admin.Must(t, "POST /v1/recalls",
		`{"sku": "MILK", "lots": ["K1O5"], "reason": "Glass"}`).Get("id")
	clearance := "do=clear&reason=Checked&batch_id=" + s.id("batches WHERE lot = 'K105'")
	c.get(recall).has(ok, `id="suspects"`).lacks(`value="clear"`)
	c.post(recall, clearance).has(http.StatusForbidden)

	s.Admin.Must(t, "POST "+transfer+"/cancel", `{"reason": "Recall"}`)
	c.get(recall).has(ok, `value="clear"`)
	c.post(recall, clearance).has(ok)
}

var pageLink = regexp.MustCompile(`<a [^>]*href="(/[^"#]*)`)

func TestNoLinkLeadsALimitedPersonToARefusal(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	split := strings.TrimPrefix(s.splitOrder(), "/picking/")
	s.Admin.Must(t, "POST /v1/receipts", `{"warehouse": "W1", "lines": [
		{"sku": "MILK", "lot": "A", "quantity": "5", "expires_on": "`+inDays(10)+`"}]}`)
	own, inW1 := s.hold("1"), s.local("W1")
	inW1.get("/recalls/new?sku=MILK&lots=A").has(ok, `href="/orders/`+own).lacks(`href="/orders/` + split)
	for _, order := range []string{split, own} {
		s.Admin.Must(t, "POST /v1/allocations/"+order+"/confirm", `{}`)
	}
	s.Admin.Must(t, "POST /v1/transfers/"+s.sendMilk()+"/receive", `{}`)
	s.Admin.Must(t, "POST /v1/transfers",
		`{"from": "W1", "to": "W2", "mode": "hold", "lines": [{"sku": "MILK", "quantity": "2"}]}`)
	s.Admin.Must(t, "POST /v1/recalls", `{"sku": "MILK", "lots": ["A"], "reason": "Glass"}`)
	inW1.get("/stock/history").has(ok, `href="/orders/`+own)
	inW1.get("/recalls/"+s.value("SELECT '0-' || min(id) FROM recalls")).has(ok, "SPLIT", `href="/orders/`+own)
	for _, c := range []client{inW1, s.local("W2")} {
		foundOn, waiting := map[string]string{"/overview": ""}, []string{"/overview"}
		for len(waiting) > 0 {
			path := waiting[0]
			page := c.get(path)
			waiting = waiting[1:]
			if page.status != ok {
				t.Errorf("%s links to %s, which answers %d", foundOn[path], path, page.status)
			}
			for _, link := range pageLink.FindAllStringSubmatch(page.body, -1) {
				to := html.UnescapeString(link[1])
				if _, known := foundOn[to]; !known {
					foundOn[to], waiting = path, append(waiting, to)
				}
			}
		}
	}
}

func TestTheTillDoesNotCallAHoldsOwnLotPassedOver(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.as("admin")
	c.get("/till?sold="+s.hold("12")).has(ok, `<span class="lot">A<`, `<span class="lot">B<`).lacks("Passed over")
	c.get("/till?sold="+s.hold("1")).has(ok, "Passed over")
}
