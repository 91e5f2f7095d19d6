package console_test

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/fefo/fefo/internal/access"
)

func TestRemovingAPersonOrRevokingATokenTakesASecondPress(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.hire(access.Picker)
	s.Admin.Must(t, "POST /v1/tokens", `{"name": "till-7", "role": "pos"}`)
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	for _, step := range []struct{ path, question, count string }{
		{"/admin/people", "Remove picker?", "SELECT count(*) FROM accounts WHERE name = 'picker'"},
		{"/admin/tokens", "Revoke till-7?", "SELECT count(*) FROM tokens WHERE name = 'till-7' AND revoked_at IS NULL"},
	} {
		const row = ".rows > li:last-child details:last-of-type"
		b.open(step.path)
		b.click(row + " summary")
		b.see(step.question)
		s.expect(step.count, "1")
		b.click(row + " button")
		b.ready(".alert.good")
		s.expect(step.count, "0")
	}
}

var markedInput = regexp.MustCompile(`name="(\w+)"[^>]* aria-invalid`)

// marks fails unless that input, and no other, is marked as wrong.
func (a answer) marks(name string) {
	a.t.Helper()
	if marked := markedInput.FindAllStringSubmatch(a.body, -1); len(marked) != 1 || marked[0][1] != name {
		a.t.Errorf("%s marks %q, want %s", a.path, marked, name)
	}
}

func TestAnAdminFormMarksTheFieldThatIsWrong(t *testing.T) {
	t.Parallel()
	const refused = http.StatusUnprocessableEntity
	c := milkShop(t).as("admin")
	c.post("/account", "do=password&new_password=short&password="+password).has(refused).marks("new_password")
	c.post("/admin/warehouses", "do=add&code=w1&name=Twin&time_zone=UTC").has(refused, "letter case").marks("code")
	c.post("/admin/tokens", "do=token&name=Admin&roles=pos").has(refused, "is a person").marks("name")
	c.post("/admin/tokens", "do=token&name=till-7").has(refused, "Roles must include at least one")
	c.expect("SELECT count(*) FROM warehouses", "2")
}
