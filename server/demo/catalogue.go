package demo

import (
	"fmt"

	"github.com/fefo/fefo/internal/gs1"
)

// ware is a product, and how it is bought and sold.
type ware struct {
	sku, name, unit string
	shop, location  string
	cost            string
	life            int // days left when it is delivered; 0 for undated
	delivery        int // units a week
	stopSaleDays    int
}

var wares = []ware{
	{"MILK-1L", "Meadowlark whole milk 1 L", "bottle", Grocer, "C-1", "0.62", 10, 60, 0},
	{"YOG-500", "Meadowlark Greek yogurt 500 g", "pot", Grocer, "C-2", "1.15", 16, 36, 0},
	{"BUTTER-250", "Meadowlark salted butter 250 g", "pack", Grocer, "C-3", "1.74", 55, 30, 0},
	{"CHEDDAR-350", "Stonewold mature cheddar 350 g", "pack", Grocer, "C-4", "2.9", 48, 24, 0},
	{"EGGS-12", "Hedgerow free-range eggs, 12", "box", Grocer, "A-1", "2.05", 24, 40, 7},
	{"CHICKEN-600", "Hedgerow chicken thighs 600 g", "tray", Grocer, "C-10", "3.4", 8, 20, 0},
	{"SALMON-200", "Greyfirth smoked salmon 200 g", "pack", Grocer, "C-11", "4.25", 18, 16, 0},
	{"PESTO-150", "Verdello fresh pesto 150 g", "tub", Grocer, "C-6", "1.48", 32, 24, 0},
	{"JUICE-1L", "Sunvale orange juice 1 L", "carton", Grocer, "C-7", "1.32", 28, 36, 0},
	{"SPINACH-240", "Baby spinach 240 g", "bag", Grocer, "F-2", "0.88", 7, 24, 0},
	{"BREAD-800", "Millrace sourdough loaf 800 g", "loaf", Grocer, "B-1", "1.55", 7, 30, 0},
	{"TORTILLA-8", "Millrace wheat tortillas, 8", "pack", Grocer, "B-2", "0.79", 63, 24, 0},
	{"OATS-1KG", "Millrace porridge oats 1 kg", "bag", Grocer, "A-2", "0.95", 84, 18, 0},
	{"COFFEE-227", "Highcrest ground coffee 227 g", "bag", Grocer, "A-10", "2.7", 75, 18, 0},
	{"RICE-1KG", "Paddyfield basmati rice 1 kg", "bag", Grocer, "A-4", "1.4", 1400, 40, 0},
	{"SALT-750", "Sea salt 750 g", "tub", Grocer, "A-12", "0.45", 0, 12, 0},
	{RecallSKU, "Amoxicillin 500 mg capsules, 21", "box", Pharmacy, "P-2", "2.35", 300, 30, 30},
	{"PARA-500", "Paracetamol 500 mg tablets, 16", "box", Pharmacy, "P-1", "0.31", 540, 60, 30},
	{"IBU-200", "Ibuprofen 200 mg tablets, 16", "box", Pharmacy, "P-3", "0.42", 420, 48, 30},
	{"CETI-10", "Cetirizine 10 mg tablets, 30", "box", Pharmacy, "P-4", "0.68", 44, 20, 30},
	{"INSULIN-PEN", "Insulin glargine pen 3 ml", "pen", Pharmacy, "FRIDGE-1", "7.6", 72, 10, 28},
	{"FLU-VAX", "Influenza vaccine 0.5 ml", "syringe", Pharmacy, "FRIDGE-2", "8.9", 40, 10, 0},
	{"EYE-DROPS", "Chloramphenicol eye drops 10 ml", "bottle", Pharmacy, "FRIDGE-3", "2.1", 35, 10, 14},
	{"FORMULA-800", "Nestling infant formula 800 g", "tin", Pharmacy, "P-10", "8.2", 66, 8, 14},
	{"VITD-1000", "Vitamin D3 1000 IU tablets, 90", "bottle", Pharmacy, "P-7", "1.9", 200, 14, 0},
	{"PLASTER-40", "Fabric plasters, 40", "box", Pharmacy, "P-12", "0.85", 0, 12, 0},
}

// gtin is the nth barcode under 952, the prefix that GS1 keeps for examples.
func gtin(n int) string {
	for check := 0; ; check++ {
		if code, err := gs1.NormalizeGTIN(fmt.Sprintf("9521234%05d%d", n+1, check)); err == nil {
			return code
		}
	}
}
