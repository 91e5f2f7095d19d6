package bench

import (
	"fmt"
	"io"
	"text/tabwriter"
)

// Report is the outcome of a run whose books agreed with its replies.
type Report struct {
	CPUs       int      `json:"cpus"`
	PostgreSQL string   `json:"postgresql"`
	Results    []Result `json:"results"`
	Orders     int64    `json:"orders_sold"`
	Units      int64    `json:"units_sold"`
}

// Result is one workload.
type Result struct {
	Workload string   `json:"workload"`
	Tills    int      `json:"tills"`
	Fefo     *Figures `json:"fefo"`
	Baseline *Figures `json:"baseline,omitzero"`
}

func (r Result) designs() []*Figures {
	if r.Baseline == nil {
		return []*Figures{r.Fefo}
	}
	return []*Figures{r.Fefo, r.Baseline}
}

// Figures are one design's results on one workload.
type Figures struct {
	PerSecond  float64    `json:"orders_per_second"`
	TurnedAway int64      `json:"turned_away"`
	AtRate     *AtRate    `json:"at_fixed_rate,omitzero"`
	Endurance  *Endurance `json:"endurance,omitzero"`

	design    string
	ungrouped bool
}

// AtRate is the latency of orders that arrive at a fixed rate.
type AtRate struct {
	Rate float64 `json:"orders_per_second"`
	Latency
	Missed int64 `json:"missed"` // turned away, or never sent because the server fell so far behind
}

// Endurance is for a load of two minutes or more. Its rates are in orders a second.
type Endurance struct {
	FirstMinute        float64 `json:"first_minute"`
	LastMinute         float64 `json:"last_minute"`
	BatchesBytesBefore int64   `json:"batches_bytes_before"`
	BatchesBytesAfter  int64   `json:"batches_bytes_after"`
}

// WriteTable writes the report for people.
func (r *Report) WriteTable(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "workload\ttills\tdesign\torders/s\tx baseline\tat orders/s\tp50 ms\tp95 ms\tp99 ms\t")
	var notes string
	for _, result := range r.Results {
		for _, f := range result.designs() {
			ratio, latency := "-", "-\t-\t-\t-"
			if result.Baseline != nil {
				ratio = fmt.Sprintf("%.1f", f.PerSecond/result.Baseline.PerSecond)
			}
			if at := f.AtRate; at != nil {
				latency = fmt.Sprintf("%.0f\t%.1f\t%.1f\t%.1f", at.Rate, at.P50, at.P95, at.P99)
			}
			fmt.Fprintf(table, "%s\t%d\t%s\t%.0f\t%s\t%s\t\n", result.Workload, result.Tills, f.design, f.PerSecond,
				ratio, latency)
			notes += f.notes(result.Workload + ", " + f.design)
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(out, "\n%sThe books agree with the replies: %d units in %d orders. %d CPUs, PostgreSQL %s.\n",
		notes, r.Units, r.Orders, r.CPUs, r.PostgreSQL)
	return err
}

func (f *Figures) notes(subject string) (notes string) {
	if f.TurnedAway > 0 {
		notes += fmt.Sprintf("%s: %d orders were turned away at full speed.\n", subject, f.TurnedAway)
	}
	if f.AtRate != nil && f.AtRate.Missed > 0 {
		notes += fmt.Sprintf("%s: the rate was too high. The latency leaves out %d orders that were not served.\n",
			subject, f.AtRate.Missed)
	}
	if e := f.Endurance; e != nil {
		notes += fmt.Sprintf("%s: %.0f orders/s in the first minute, and %.0f in the last (%.0f%%). The table "+
			"batches went from %d kB to %d kB.\n",
			subject, e.FirstMinute, e.LastMinute, 100*e.LastMinute/e.FirstMinute, e.BatchesBytesBefore>>10,
			e.BatchesBytesAfter>>10)
	}
	return notes
}
