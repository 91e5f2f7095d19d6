package console

import (
	"maps"
	"net/http"
	"strconv"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
)

func (c *Console) pickingScreens() []screen {
	return []screen{
		{
			path: "/picking", section: "picking", template: "queue", needs: access.Pick, load: loadQueue,
			actions: actions{"start": startFromQueue, "wave": startWave},
		},
		{
			path: "/picking/{id}", section: "picking", template: "pick", needs: access.Pick, load: byID(loadPick),
			actions: c.walkActions(actions{
				"start": onPage(c.Store.StartPicking, "pick.done.started"), "print": printList,
			}),
		},
		{
			path: "/picking/{id}/print", section: "picking", template: "pick-print", needs: access.Pick,
			load: byID(loadPrintedList),
		},
		{
			path: "/waves/{id}", section: "picking", template: "pick", needs: access.Pick, load: byID(loadWave),
			actions: c.walkActions(actions{
				"none-left": reportNoneLeft, "finish-whole": finishWhole, "wave": startWave,
			}),
		},
		{
			path: "/waves/{id}/print", section: "picking", template: "pick-print", needs: access.Pick,
			load: byID(loadWave),
		},
	}
}

// walkActions adds what a picker does to a tote, in a wave or outside one.
func (c *Console) walkActions(own actions) actions {
	maps.Copy(own, actions{
		"scan":     pickPack,
		"put-back": putPackBack,
		"short":    onTote(c.Store.ShortPick, "pick.done.missing"),
		"swap":     takingScannedLot(onTote(c.Store.SwapPick, "pick.done.swapped")),
		"finish":   finishTote,
	})
	return own
}

func pickPath(id allocation.ID) string { return "/picking/" + id.String() }

func wavePath(id allocation.ID) string { return "/waves/" + id.String() }

func loadPick(v *visit, id allocation.ID) (*walk, error) {
	sheet, err := v.Reader.PickSheet(v.ctx, v.actor, id)
	if err != nil {
		return nil, err
	}
	w := &walk{Totes: []*tote{newTote(sheet, v.actor.Name, allocation.ID{}, 0)}}
	for _, item := range sheet.Items {
		w.Items = append(w.Items, &walkItem{item, w.Order()})
	}
	return w, v.follow(w)
}

func loadWave(v *visit, id allocation.ID) (*walk, error) {
	if err := v.answerUnchangedWave(id); err != nil {
		return nil, err
	}
	wave, err := v.Reader.WaveSheet(v.ctx, v.actor, id)
	if err != nil {
		return nil, err
	}
	w := &walk{Wave: &wave.WaveHead}
	for i, sheet := range wave.Sheets {
		if wave.Totes[i].TakenBy != "" {
			sheet.PutBacks = nil // they went with the tote
		}
		w.Totes = append(w.Totes, newTote(sheet, v.actor.Name, id, i+1))
	}
	for _, item := range wave.Items {
		w.Items = append(w.Items, &walkItem{item.PickItem, w.Totes[item.Tote-1]})
	}
	return w, v.follow(w)
}

// versionsSeen are those of the totes on the screen that polls. It is nil for any other request.
func (v *visit) versionsSeen() (versions []int64) {
	for text := range strings.SplitSeq(v.query.Get("seen"), ".") {
		version, err := strconv.ParseInt(text, 10, 64)
		if err != nil || !v.isHTMX() {
			return nil
		}
		versions = append(versions, version)
	}
	return versions
}

// follow finds the picker's place, and what has changed for a poll.
func (v *visit) follow(w *walk) error {
	if seen := v.versionsSeen(); len(seen) == len(w.Totes) {
		for i, t := range w.Totes {
			if t.Version > seen[i] {
				w.Changed = append(w.Changed, t)
			}
		}
		if w.Changed == nil {
			return v.unchanged()
		}
	}
	w.locate(v.query, v.scope)
	return nil
}

// answerUnchangedWave spares most polls the reading of up to 50 orders.
func (v *visit) answerUnchangedWave(id allocation.ID) error {
	var seen int64
	for _, version := range v.versionsSeen() {
		seen += version
	}
	if seen == 0 {
		return nil
	}
	version, err := v.Reader.WaveVersion(v.ctx, v.actor, id)
	if err != nil || version > seen {
		return err
	}
	return v.unchanged()
}

func (v *visit) unchanged() error {
	v.w.WriteHeader(http.StatusNoContent)
	return errAnswered
}

func printList(v *visit) (done, error) {
	list, err := submitOn(v, v.r.PathValue("id"), v.Store.StartPicking)
	return done{to: pickPath(list.AllocationID) + "/print"}, err
}

// loadPrintedList prints no list whose hold could still lapse under the picker.
func loadPrintedList(v *visit, id allocation.ID) (*walk, error) {
	w, err := loadPick(v, id)
	if err == nil && (!w.Order().Picking || !w.Order().IsHeld()) {
		err = v.redirect(pickPath(id))
	}
	return w, err
}
