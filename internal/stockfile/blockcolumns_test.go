package stockfile

import (
	"fmt"
	"strings"
	"testing"
)

// withColumn is a file of two rows of 10 units. The second has the cell, and the first a blank.
func withColumn(header, cell string) []byte {
	return fmt.Appendf(nil, "sku;expiry;qty;%s\nA;never;10;\nB;never;10;%s\n", header, cell)
}

func choosing(field Field, header string) Options {
	return Options{Columns: map[Field]string{field: header}}
}

func eachColumn(t *testing.T, columns string, test func(t *testing.T, header, cell string)) {
	t.Helper()
	for column := range strings.SplitSeq(columns, "|") {
		t.Run(strings.TrimSpace(column), func(t *testing.T) {
			t.Parallel()
			header, cell, _ := strings.Cut(strings.TrimSpace(column), "=")
			test(t, header, cell)
		})
	}
}

func TestAColumnThatClearlyBlocksStockIsRead(t *testing.T) {
	t.Parallel()
	for want, columns := range map[string]string{
		"frozen=3 damaged=0": `Quarantined qty=3|Blocked=3|On hold=3|Qty on hold=3|Hold (units)=3|frozen=3|Expired=3|
			Recalled qty=3|Qté en quarantaine=3|Stock bloqué=3|Gesperrter Bestand=3|Sperrmenge=3|
			Cantidad en cuarentena=3|
			Unidades bloqueadas=3|Qtd bloqueada=3|待验数量=3|隔離数=3|Карантин, шт.=3|Количество в карантине=3`,
		"frozen=1 damaged=0": `Quarantined qty=1|Blocked (pcs)=1`,
		"frozen=0 damaged=3": `Damaged=3|Defective units=3|Endommagé=3|Defekt=3|Dañados=3|Avariado=3|不良数=3|Брак=3`,
		"frozen=10 damaged=0": `Quarantine=yes|On hold?=Y|is_blocked=TRUE|Hold (Y/N)=x|Blocked=✓|Hold status=On hold|
			Bloqué=oui|Gesperrt=ja|Sperrkennzeichen=X|Bloqueado=Sí|Quarentena=sim|是否冻结=是|保留=はい|Заблокирован=да|
			Stock type=Blocked|Stock type=Quality inspection|Bestandsart=Gesperrt|在庫区分=保留|Released=no|Freigegeben=nein`,
		"frozen=0 damaged=10": `Damaged=yes|Condition=Damaged|Condición=Dañado|Качество=Брак`,
		"recalled":            `Recalled=yes|Rückruf=ja|召回=是|Disposition=Recalled|obstacle=recalled`,
	} {
		eachColumn(t, columns, func(t *testing.T, header, cell string) {
			file := wantRows(t, withColumn(header, cell), Options{}, "A never 10", "B never 10 "+want)
			if len(file.Columns) != 4 || len(file.Warnings) == 0 && want != "recalled" {
				t.Errorf("understood %v, with the warnings %v", file.Columns, file.Warnings)
			}
		})
	}
}

func TestAColumnThatBlocksNothingRaisesNothing(t *testing.T) {
	t.Parallel()
	eachColumn(t, `Blocked=|Blocked=0|Blocked=0,00|Quarantine=no|Quarantine=-|Recalled=FALSE|Gesperrt=nein|召回=否|
		Hold reason=|Hold reason=n/a|Recall ref=0|Frozen=no|Condition=New|Condition=Good|Stock type=Unrestricted|
		Released=yes|Sellable=7|Category=Frozen|Storage=Frozen|Household=yes|Threshold=5|Reserved=3|locked=3|
		Details=Frozen peas|Notes=Keep frozen|Notes=Checked twice|obstacle=short_dated`,
		func(t *testing.T, header, cell string) {
			file := wantRows(t, withColumn(header, cell), Options{}, "A never 10", "B never 10")
			if len(file.Warnings) > 0 {
				t.Errorf("got the warnings %v", file.Warnings)
			}
		})
}

func TestAColumnThatMayBlockStockIsAskedAbout(t *testing.T) {
	t.Parallel()
	eachColumn(t, `Hold reason=Leaking|Blocked until=2031-01-01|Recall ref=R-17|Sperrgrund=Bruch|冻结原因=漏液|
		Motivo de bloqueo=Rotura|Причина блокировки=бой|Condition=Crushed|Flag=Quarantine|Uwagi=Damaged|Typ=gesperrt|
		Category=Recalled|Type=Frozen|Notes=Two boxes damaged in transit|備考=一部破損あり`,
		func(t *testing.T, header, cell string) {
			data := withColumn(header, cell)
			wantRefusal(t, data, Options{}, "column|3|"+header+"|may mean that stock is blocked")
			leftOut := wantRows(t, data, choosing(FieldStatus, ""), "A never 10", "B never 10")
			wantWarning(t, leftOut, "|0|"+header+"|not read")
			file := must(readBytes(data, choosing(FieldStatus, header)))
			if describe(file.Rows[0]) != "A never 10" || describe(file.Rows[1]) == "B never 10" {
				t.Errorf("as the status, it gave %+v", file.Rows)
			}
		})
}

func TestACellThatIsNeitherUnitsNorAYesIsAskedAbout(t *testing.T) {
	t.Parallel()
	eachColumn(t, `Blocked=1|Blocked=ask Ann|Quarantine=?|On hold=2031-01-01|Frozen=yes|Recall=2041`,
		func(t *testing.T, header, cell string) {
			data := withColumn(header, cell)
			wantRefusal(t, data, Options{}, "column|3|"+header+"|not clearly a yes")
			wantRefusal(t, data, choosing(FieldStatus, ""), "column|3|"+header+"|not clearly a yes")
			leftOut := wantRows(t, data, choosing(FieldFrozen, ""), "A never 10", "B never 10")
			wantWarning(t, leftOut, "|0|"+header+"|not read")
		})
	ones := []byte("sku,qty,Status,Blocked\nA,5,OK,0\nB,5,OK,1\nC,5,Damaged,0\n")
	const damaged = "C 5 frozen=0 damaged=5"
	wantRows(t, ones, choosing(FieldFrozen, "Blocked"), "A 5", "B 5 frozen=1 damaged=0", damaged)
	wantRows(t, ones, choosing(FieldStatus, "Blocked"), "A 5", "B 5 frozen=5 damaged=0", damaged)
	wantRefusal(t, []byte("sku,qty,Blocked\nA,5,2\nB,5,yes\n"), Options{}, "column|3|Blocked|not clearly")
}

func TestEveryColumnThatBlocksStockCounts(t *testing.T) {
	t.Parallel()
	const header = "sku;qty;Frozen qty;Blocked qty;On hold;Damaged;Recalled;Status;Condition\n"
	wantRows(t, []byte(header+"A;9,5;1;1;2,5;3;no;OK;New\nB;9;;;no;2;yes;OK;\nC;9;;;1;;;OK;Damaged\n"), Options{},
		"A 9.5 frozen=4.5 damaged=3", "B 9 frozen=0 damaged=2 recalled", "C 9 frozen=1 damaged=8")
	wantRefusal(t, []byte(header+"A;3;;;4\n"), Options{}, "|2|qty|less than")
}

func TestABlockingCellIsFoundWhereverItStands(t *testing.T) {
	t.Parallel()
	var late strings.Builder
	late.WriteString("sku,qty,Notes\n")
	for i := range 2 * maxSearchedNotes {
		fmt.Fprintf(&late, "A%d,1,Note %d\n", i, i)
	}
	wantRefusal(t, []byte(late.String()+"B,1,Quarantine\n"), Options{}, `column|10002|Notes|"Quarantine"`)
	unheaded := newBook([]any{"sku", "qty"}, []any{"A", 1}, []any{"B", 1, nil, "Recalled"})
	wantRefusal(t, save(unheaded), Options{}, `column|3|column D|"Recalled"`)
}

func TestAWorkbooksBlockingColumnIsReadWithTheSameCare(t *testing.T) {
	t.Parallel()
	book := newBook([]any{"sku", "qty", "Quarantine"}, []any{"A", 4, true}, []any{"B", 4, false})
	wantRows(t, save(book), Options{}, "A 4 frozen=4 damaged=0", "B 4")
	must(0, book.MergeCell("Sheet1", "C2", "C3"))
	wantRefusal(t, save(book), Options{}, "|2|Quarantine|merged down")
	book = newBook([]any{"sku", "qty", "Quarantine"}, []any{"A", 4, nil})
	must(0, book.SetCellFormula("Sheet1", "C2", "B2>1"))
	wantRefusal(t, save(book), Options{}, "column|2|Quarantine|cannot be read")
}
