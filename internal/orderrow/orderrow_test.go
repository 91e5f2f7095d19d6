package orderrow_test

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/orderrow"
)

// filler gives every field a value of its own, and every list two items.
type filler struct{ last int64 }

func (f *filler) fill(v reflect.Value) {
	f.last++
	switch target := v.Addr().Interface().(type) {
	case *allocation.Amount:
		*target = allocation.MustAmount(fmt.Sprint(f.last, ".000000000001"))
	case *allocation.Date:
		*target = allocation.MustDate("1900-01-01").AddDays(int(f.last))
	case *time.Time:
		*target = time.UnixMicro(f.last - 5).UTC()
	case *allocation.Notice:
		f.fill(reflect.ValueOf(&target.RecallID).Elem())
		f.fill(reflect.ValueOf(&target.Warehouse).Elem())
	default:
		f.fillByKind(v)
	}
}

func (f *filler) fillByKind(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Tag.Get("json") != "-" {
				f.fill(value)
			}
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		f.fill(v.Index(0))
		f.fill(v.Index(1))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		f.fill(v.Elem())
	case reflect.String:
		v.SetString(fmt.Sprint("é", f.last))
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.SetInt(f.last)
	}
}

func fullOrder(status allocation.Status) *allocation.Allocation {
	order := &allocation.Allocation{}
	new(filler).fill(reflect.ValueOf(order).Elem())
	order.Status = status
	order.Total()
	return order
}

// headOf copies what the columns of a head hold.
func headOf(order *allocation.Allocation) *allocation.Allocation {
	head := &allocation.Allocation{}
	targets := orderrow.HeadFields(head)
	for i, field := range orderrow.HeadFields(order) {
		reflect.ValueOf(targets[i]).Elem().Set(reflect.ValueOf(field).Elem())
	}
	return head
}

func wholeForm(rows orderrow.Rows) []byte {
	form := slices.Clone(rows.Form)
	for _, part := range rows.Parts {
		form = append(form, part.Form...)
	}
	return form
}

func wantDecoded(t *testing.T, form []byte, order *allocation.Allocation) {
	t.Helper()
	read := headOf(order)
	if err := orderrow.Decode(form, read); err != nil {
		t.Fatal(err)
	}
	got, _ := json.Marshal(read)
	want, err := json.Marshal(order)
	if err != nil || string(got) != string(want) {
		t.Errorf("got  %s\nwant %s %v", got, want, err)
	}
}

// This fails when a field is added to an order and not to its stored form.
func TestEveryFieldOfAnOrderIsStored(t *testing.T) {
	sale, emptied := fullOrder(allocation.Confirmed), fullOrder(allocation.Held)
	sale.PutBacks, emptied.Lines[0].Picks = nil, nil
	emptied.Total()
	for wantParts, order := range map[int]*allocation.Allocation{0: sale, 6: emptied, 7: fullOrder(allocation.Held)} {
		rows := orderrow.Of(order)
		if len(rows.Parts) != wantParts {
			t.Errorf("%d parts, want %d", len(rows.Parts), wantParts)
		}
		wantDecoded(t, wholeForm(rows), order)
	}
}

// The form is what databases hold. If this test fails, add a migration; never remake the file.
func TestAStoredFormStaysReadable(t *testing.T) {
	stored, err := os.ReadFile("testdata/order.form")
	if err != nil {
		t.Fatal(err)
	}
	document, err := os.ReadFile("testdata/order.json")
	if err != nil {
		t.Fatal(err)
	}
	order := &allocation.Allocation{}
	if err := json.Unmarshal(document, order); err != nil {
		t.Fatal(err)
	}
	wantDecoded(t, stored, order)
}

func TestADamagedFormIsRefused(t *testing.T) {
	form := wholeForm(orderrow.Of(fullOrder(allocation.Held)))
	for name, damaged := range map[string][]byte{
		"missing": nil, "cut short": form[:len(form)-1], "cut in a text": form[:3], "too long": append(form, 0),
	} {
		if orderrow.Decode(damaged, &allocation.Allocation{}) == nil {
			t.Errorf("a form that is %s was read", name)
		}
	}
}

func TestOnlyTheRowsThatDifferAreWritten(t *testing.T) {
	was := fullOrder(allocation.Held)
	// Each key has the parts to write and to delete, the orders that close, and the serials that come and go.
	for want, edit := range map[string]func(*allocation.Allocation){
		"[] [] 0 +0 -0":       func(a *allocation.Allocation) { a.Picking = false },
		"[1.1] [] 0 +0 -0":    func(a *allocation.Allocation) { a.Lines[1].Picks[1].Picked = allocation.Int(1) },
		"[0.0] [0.1] 0 +0 -0": func(a *allocation.Allocation) { a.Lines[0].Picks = a.Lines[0].Picks[1:] },
		"[1.0] [] 0 +1 -1":    func(a *allocation.Allocation) { a.Lines[1].Serials[0].Number = "other" },
		"[] [] 1 +4 -0": func(a *allocation.Allocation) {
			a.Status, a.PutBacks, a.Transfer = allocation.Confirmed, nil, allocation.HeldTransfer{}
		},
		// It still owes put-backs, but holds no batch.
		"[0.0 0.1 1.0 1.1] [] 0 +4 -0": func(a *allocation.Allocation) { a.Status = allocation.Released },
	} {
		now := was.Clone()
		edit(now)
		var c orderrow.Changes
		c.Add(orderrow.Of(was), orderrow.Of(now))
		got := fmt.Sprintf("%v %v %d +%d -%d",
			places(c.Parts), places(c.GoneParts), len(c.Closed), len(c.Serials), len(c.GoneSerials))
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func places(parts []orderrow.Part) (all []string) {
	for _, p := range parts {
		all = append(all, fmt.Sprint(p.Line, ".", p.Pick))
	}
	return all
}
