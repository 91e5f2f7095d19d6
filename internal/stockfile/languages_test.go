package stockfile

import (
	"strings"
	"testing"
)

func TestAStockListLoadsInEachKnownLanguage(t *testing.T) {
	t.Parallel()
	for language, lines := range map[string][]string{
		"German": {
			"Art.-Nr.;Bezeichnung;Charge;MHD;Lagerplatz;Bestand;EK-Preis;Status",
			"A;Quark;L1;25. Okt 2031;R1;1.500;0,75 €;frei", "B;Salz;;unbegrenzt;R2;4;2 EUR;gesperrt",
			"Summe;;;;;1.504;;",
		},
		"Spanish": {
			"Código;Nombre;Lote;Fecha de caducidad;Ubicación;Existencias;Costo unitario;Estado",
			"A;Queso;L1;25 de octubre de 2031;R1;1,500;$0.75;Activo", "B;Sal;;No caduca;R2;4;2 MXN;Cuarentena",
			"Total general;;;;;1,504;;",
		},
		"Portuguese": {
			"Cód. Produto;Descrição;Nº do lote;Validade;Localização;Qtde;Preço de custo;Situação",
			"A;Queijo;L1;25/out/2031;R1;1.500;R$ 0,75;Liberado", "B;Sal;;Indeterminada;R2;4;R$ 2;Bloqueado",
			"Total Geral;;;;;1.504;;",
		},
		"Japanese": {
			"商品ｺｰﾄﾞ;商品名;ロットNo.;賞味期限;棚番;在庫数;仕入単価（円）;状態",
			"A;豆腐;L1;2031年10月25日;R1;1,500;0.75円;良品", "B;塩;;無期限;R2;4;¥2;保留", "総計;;;;;1,504;;",
		},
		"Russian": {
			"Артикул;Наименование;Серия;Годен до;Ячейка;Кол-во, шт.;Цена закупки, руб.;Статус",
			"A;Творог;L1;25 октября 2031 г.;R1;1 500;0,75 р.;Годен", "B;Соль;;бессрочно;R2;4;2 руб;Карантин",
			"Итого:;;;;;1 504;;",
		},
	} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			file := wantRows(t, []byte(strings.Join(lines, "\n")), Options{},
				"A L1 2031-10-25 1500 unit=0.75", "B never 4 unit=2 frozen=4 damaged=0")
			if len(file.Columns) != len(file.Headers) {
				t.Errorf("of %q, understood only %v", file.Headers, file.Columns)
			}
		})
	}
}

func TestAWordMeansOneThingInAllLanguages(t *testing.T) {
	t.Parallel()
	for _, sets := range [][]wordSet{
		append([]wordSet{dateFillers}, monthNames...),
		{sellableWords, recalledWords, frozenWords, damagedWords},
		{neverWords, blankWords},
	} {
		seen := wordSet{}
		for _, set := range sets {
			for word := range set {
				if seen[word] {
					t.Errorf("%q has two meanings", word)
				}
				seen[word] = true
			}
		}
	}
}

func TestAFrenchCountIsNotTakenForASpanishName(t *testing.T) {
	t.Parallel()
	opts := Options{Columns: map[Field]string{FieldQuantity: "Nombre"}}
	if file := wantRows(t, []byte("Code;Nombre\nA;3\n"), opts, "A 3"); file.Rows[0].Name != "" {
		t.Errorf("got the name %q", file.Rows[0].Name)
	}
}
