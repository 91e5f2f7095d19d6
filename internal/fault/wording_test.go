package fault

import (
	"slices"
	"strings"
	"testing"
)

func from(phrases Phrases) func(Message) (string, bool) {
	return func(m Message) (string, bool) { return phrases[m.Key], phrases[m.Key] != "" }
}

func TestAReaderChoosesThePhrasesAndHowValuesShow(t *testing.T) {
	t.Parallel()
	failure := BadField("order_ref", "value.too_long", Int("max", 5))
	if got := failure.Error(); got != "order_ref must have at most 5 characters" {
		t.Errorf("the API says %q", got)
	}
	french := Wording{
		Phrase: from(ReadPhrases("# a = b\nvalue.too_long = a plus de \\\n    {max} caractères\n")),
		Show:   func(p Param) string { return strings.ToUpper(p.Plain()) },
	}
	if got := french.Word(failure.Message); got != "ORDER_REF a plus de 5 caractères" {
		t.Errorf("in French it is %q", got)
	}
}

func TestAValueIsNeverReadAsAPhrase(t *testing.T) {
	t.Parallel()
	message := Say("access.warehouse_closed", Text("actor", "{warehouse} %s"), Excerpt("warehouse", "北\n京市", 3))
	if got := message.Error(); got != `{warehouse} %s has no access to warehouse "北\n京"` {
		t.Errorf("it says %q", got)
	}
}

func TestListsAreJoinedAndSearchedForProducts(t *testing.T) {
	t.Parallel()
	wording := Wording{Phrase: from(Phrases{"product": "{sku}", "all": "{items}"})}
	dairy := Say("all",
		List("items", []Message{Say("product", SKU("sku", "MILK")), Say("product", SKU("sku", "BRIE"))}))
	message := Say("all", Clauses("items", []Message{dairy, Say("product", SKU("sku", "TEA")), Verbatim("and so on")}))
	if got := wording.Word(message); got != "MILK, BRIE; TEA; and so on" {
		t.Errorf("it says %q", got)
	}
	if got := message.SKUs(); !slices.Equal(got, []string{"MILK", "BRIE", "TEA"}) {
		t.Errorf("it names %q", got)
	}
}
