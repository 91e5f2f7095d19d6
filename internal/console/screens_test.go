package console_test

import (
	"net/http"
	"testing"

	"github.com/fefo/fefo/internal/access"
)

func TestEveryScreenFitsADesktopAndAPhone(t *testing.T) {
	t.Parallel()
	s := demoShop(t)
	screens := s.demoSubjects().screens()
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	for _, screen := range screens {
		b.open(screen.path)
		b.ready("h1")
		b.lookAtBothWidths(screen.name, phone)
	}
}

func TestEveryRoleGetsEachScreenOrAClearRefusal(t *testing.T) {
	t.Parallel()
	s := demoShop(t)
	screens := s.demoSubjects().screens()
	needs := map[string]access.Permission{
		"product-edit": access.EditProducts, "receive": access.ManageStock, "import": access.ManageStock, "transfer-new": access.ManageStock,
		"recall-lots": access.StartRecall, "recall-preview": access.StartRecall, "queue": access.Pick, "pick": access.Pick, "pick-print": access.Pick,
		"till": access.Sell, "setup": access.Administer, "warehouses": access.Administer, "people": access.Administer, "tokens": access.Administer,
	}
	for _, role := range access.Roles {
		if role != access.Admin {
			s.hire(role)
		}
		c := s.as(string(role))
		for _, screen := range screens {
			if need, limited := needs[screen.name]; limited && !(access.Actor{Role: role}).Can(need) {
				c.get(screen.path).has(http.StatusForbidden, "may not "+string(need))
			} else {
				c.get(screen.path).has(http.StatusOK, "</html>")
			}
		}
	}
}
