package console_test

import (
	"net/http"
	"testing"
	"time"
)

func (c client) inChinese() client {
	c.post("/language", "do=language&language=zh-CN&then=/account").has(http.StatusOK, `<html lang="zh-CN">`)
	return c
}

// forgetMessages makes a table's rows like those of a release that stored no keys.
func (s shop) forgetMessages(table string) {
	if _, err := s.Primary.Exec(s.t.Context(), "UPDATE "+table+" SET message = NULL"); err != nil {
		s.t.Fatal(err)
	}
}

func TestALanguageIsChosenBeforeSigningInAndEveryScreenFitsAPhoneInIt(t *testing.T) {
	t.Parallel()
	s := demoShop(t)
	b := openBrowser(t, s.URL)
	b.open("/sign-in")
	b.click("[name=language][value=zh-CN]")
	b.see("登录")
	b.signIn("admin")
	b.resize(phone)
	for _, screen := range s.demoSubjects().screens() {
		b.open(screen.path)
		b.ready("html[lang=zh-CN] h1")
		b.look("zh-" + screen.name)
	}
}

func TestARefusalIsInTheReadersLanguageAndTheAPIsInEnglish(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.as("admin")
	const sale = "do=draft&key=a&book=sell&warehouse=W1&lines.0.sku=MILK&lines.0.quantity=1200"
	c.post("/till", sale).has(http.StatusConflict, "Whole milk: 1,200 requested, 20 available.")
	c.inChinese().post("/till", sale).has(http.StatusConflict, "Whole milk：需要 1,200，可用 20。")
	s.expect("SELECT reply::jsonb->>'detail' FROM operations WHERE refused", "MILK: 1200 requested, 20 available")
}

func TestAWarningIsWordedByItsKeyOrElseAsItWasStored(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.as("admin").inChinese()
	receipt := "do=draft&key=a&book=receive&warehouse=W1&lines.0.sku=MILK&lines.0.quantity=1&lines.0.lot=<b>" +
		"&lines.0.expires_on=" + inDays(-1)
	for range 2 {
		c.post("/receive", receipt).has(http.StatusOK, "Whole milk（批号 <b>）已过期，不可销售；请勿上架。").lacks("批号 <b>")
	}
	s.forgetMessages("operations")
	c.post("/receive", receipt).has(http.StatusOK, "Lot <b> of MILK is expired and will not sell")
}

func TestARecallsWarningsAreInTheReadersLanguage(t *testing.T) {
	t.Parallel()
	c := milkShop(t).as("admin").inChinese()
	const warning = "此召回只涵盖 W2，其库存在 W1（10） 仍在销售。"
	c.get("/recalls/new?sku=MILK&lots=A&warehouses=W2").has(http.StatusOK, warning)
	recall := c.post("/recalls/new?sku=MILK", "do=block&reason=Glass&sku=MILK&lots=A&warehouses=W2").path
	c.get(recall+"/report").has(http.StatusOK, "召回报告", warning)
}

func TestWhatTheEngineWroteIsWordedByItsKeyOrElseAsItWasStored(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.as("admin").inChinese()
	batch := s.id("batches")
	s.Admin.Must(t, "POST /v1/batches/"+batch+"/moves", `{"location": "B-1", "all": true, "reason": "Tidying {to}"}`)
	s.Admin.Must(t, "POST /v1/allocations", `{"warehouse": "W1", "mode": "offline", "sold_at": "`+
		time.Now().AddDate(-9, 0, 0).Format(time.RFC3339)+`", "lines": [{"sku": "MILK", "quantity": "1"}]}`)
	c.get("/batches/"+batch).has(http.StatusOK, "Tidying {to}（从 A-2 移至 B-1）", "离线售出")
	c.get("/discrepancies").has(http.StatusOK, "请检查收银机的时钟。")

	s.forgetMessages("discrepancies")
	c.get("/discrepancies").has(http.StatusOK, "Check the till's clock.")
	s.expect("SELECT reason FROM ledger WHERE kind = 'move'", "Tidying {to} (A-2 to B-1)")
}
