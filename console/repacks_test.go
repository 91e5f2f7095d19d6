package console_test

import (
	"net/http"
	"testing"

	"github.com/fefo/fefo/internal/access"
)

const churnGTIN = "04006381333931"

// churnShop has two lots of bulk milk, whose barcode is that of a churn of 25 litres.
func churnShop(t *testing.T) shop {
	s := milkShop(t)
	s.Admin.Must(t, "PUT /v1/products/BULK", `{"name": "Bulk milk", "unit": "l",
		"packs": [{"name": "churn", "quantity": 25, "gtins": ["`+churnGTIN+`"]}]}`)
	s.Admin.Must(t, "POST /v1/receipts", `{"warehouse": "W1", "lines": [
		{"sku": "BULK", "lot": "K100", "expires_on": "2059-03-01", "quantity": 50, "total_cost": 40,
			"location": "CH-1"},
		{"sku": "BULK", "lot": "K200", "expires_on": "2059-04-01", "quantity": 50}]}`)
	return s
}

func TestAScannedRepackIsBookedAndItsRecallShowsBothProducts(t *testing.T) {
	t.Parallel()
	s := churnShop(t)
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	b.resize(phone)
	b.open("/repacks")
	b.scan("(01)" + churnGTIN + "(10)K100")
	b.ready(`[name="lines.0.batch_id"]`)
	b.scan(milkOf("B7"))
	b.fill(`[name="lines.1.quantity"]`, "50")
	b.lookAtBothWidths("repack-draft", phone)
	b.click("[name=book]")
	b.see("The repack is booked")
	b.lookAtBothWidths("repack", phone)
	s.expect(`SELECT concat_ws(' ', quantity, total_cost::int, expires_on) FROM batches WHERE lot = 'B7'`,
		"50 20 2059-03-01")
	b.click("#outputs a")
	b.see("Made from", "Bulk milk")
	b.click("#made-from .rows a")
	b.see("Made into")
	b.lookAtBothWidths("batch-repacked", phone)

	s.Admin.Must(t, "POST /v1/allocations",
		`{"warehouse": "W1", "customer_ref": "card 9", "lines": [{"sku": "MILK", "lot": "B7", "quantity": 2}]}`)
	b.open("/recalls/new?sku=BULK&lots=K100")
	b.see("It also blocks 1 batch that was repacked from it")
	b.fill("[name=reason]", "Listeria\r")
	b.see("Also blocked: 1 batch", "repacked from it", "card 9")
	b.lookAtBothWidths("recall-repacked", phone)
	s.as("admin").get("/recalls/0-"+s.value("SELECT id FROM recalls")+"/report").has(ok,
		"Made by repacks", "Repacked", "B7")
}

func TestARepackDraftAsksWhichBatchAndPointsAtTheLineThatIsWrong(t *testing.T) {
	t.Parallel()
	s := churnShop(t)
	c := s.as(s.hire(access.Warehouse))
	c.post("/repacks", "do=draft&find=BULK").has(ok, "Choose…", "K100", "K200")
	const made = "do=draft&book=repack&lines.0.sku=MILK&lines.0.side=outputs&lines.0.quantity=2"
	c.post("/repacks", made).has(http.StatusUnprocessableEntity, "needs something that is used up")
	both := made + "&lines.1.sku=BULK&lines.1.side=inputs&lines.1.batch_id=" + s.id("batches WHERE lot = 'K100'")
	c.post("/repacks", both+"&lines.1.quantity=0").has(http.StatusUnprocessableEntity,
		`name="lines.1.quantity" required autofocus aria-invalid`)
	c.post("/repacks", both+"&lines.1.quantity=1&lines.0.expires_on=2059-03-02").has(http.StatusForbidden,
		"last longer")
	c.post("/repacks", "do=draft&other_side=0&lines.0.sku=BULK&lines.0.side=inputs").has(ok, "No, this is used up")
	c.post("/repacks", both+"&lines.1.quantity=1&reference=Monday").has(ok, "The repack is booked")
	c.get("/repacks").has(ok, "Bulk milk → ", "Monday")
}
