package fault

import (
	"reflect"
	"testing"
)

func TestAPackedMessageComesBackWhole(t *testing.T) {
	t.Parallel()
	short := Say("short.lot_absent", Nested("goods", Say("goods.lot", Text("lot", "\"批\x00"), SKU("product", "MILK"))))
	message := Say("join.all", Clauses("clauses", []Message{short, Say("join.more", Int("count", 2))}))
	got, ok := Unpack(message.Pack())
	if !ok || !reflect.DeepEqual(got, message) {
		t.Errorf("%s comes back as %#v", message.Pack(), got)
	}
}

func TestOnlyWhatThisReleaseCanWordIsUnpacked(t *testing.T) {
	t.Parallel()
	for packed, want := range map[string]bool{
		`["value.too_long","imax","5"]`:            true,
		`["value.too_long","imax","5","told","x"]`: true,
		`["value.too_long","ilimit","5"]`:          false,
		`["gone.since"]`:                           false,
		`["join.all","cclauses",[["gone.since"]]]`: false,
		`["value.too_long","imax"]`:                false,
		`["value.too_long","","5"]`:                false,
		`[]`:                                       false,
		``:                                         false,
	} {
		if _, got := Unpack([]byte(packed)); got != want {
			t.Errorf("unpacking %s: %t, want %t", packed, got, want)
		}
	}
}
