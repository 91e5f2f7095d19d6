package console

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/gorilla/schema"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/budget"
	"github.com/fefo/fefo/internal/door"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory"
)

// MaxFormBytes bounds a form, apart from a stock file in it.
const MaxFormBytes = 1 << 20

// readForm fills v.typed. A large upload goes to a temporary file.
func (v *visit) readForm() (err error) {
	limit := v.screen.formLimit()
	if v.r.ContentLength > limit {
		return formTooLarge(limit)
	}
	if err := v.makeRoomForForm(limit); err != nil {
		return err
	}
	if v.screen.uploads {
		door.AllowSlow(v.w, v.r)
		v.r.Body = http.MaxBytesReader(v.w, door.Upload(v.w, v.r), limit)
		err = v.r.ParseMultipartForm(MaxFormBytes)
	} else {
		v.r.Body = http.MaxBytesReader(v.w, v.r.Body, limit)
		err = v.r.ParseForm()
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return formTooLarge(limit)
	} else if err != nil {
		return fault.MalformedRequest.Because("form.cut_short")
	}
	v.typed = v.r.PostForm
	return nil
}

func (s screen) formLimit() int64 {
	switch {
	case s.public:
		return budget.SmallBodyBytes
	case s.uploads:
		return MaxFormBytes + stockfile.MaxFileSize
	}
	return MaxFormBytes
}

func formTooLarge(limit int64) error {
	if limit < 1<<20 {
		return fault.TooLarge.Because("form.too_many_kilobytes", fault.Int("max", limit>>10))
	}
	return fault.TooLarge.Because("form.too_many_megabytes", fault.Int("max", limit>>20))
}

func (v *visit) makeRoomForForm(limit int64) error {
	if v.screen.public {
		return nil // its form is small, since strangers can have any number of addresses and so of shares
	}
	if err := v.take(v.Budgets.OtherWrites, 1); err != nil {
		return err
	}
	if v.screen.uploads {
		return v.take(v.Budgets.Uploads, 1)
	}
	return v.take(v.Budgets.Bodies, budget.BodyCost(v.r, limit))
}

func (v *visit) dropUpload() {
	if v.r.MultipartForm != nil {
		_ = v.r.MultipartForm.RemoveAll() // the system clears its temporary files in the end
	}
}

// formDecoder fills requests by their JSON names, so that a refusal's field is also the input's name.
var formDecoder = func() *schema.Decoder {
	decoder := schema.NewDecoder()
	decoder.SetAliasTag("json")
	decoder.IgnoreUnknownKeys(true)
	decoder.MaxSize(allocation.MaxLines)
	return decoder
}()

// decode ignores outer spaces, and takes a blank for no value.
func decode[Q any](values url.Values) (request Q, _ error) {
	filled := url.Values{}
	for name, all := range values {
		for _, value := range all {
			value = strings.TrimSpace(value)
			if value != "" {
				filled.Add(name, value)
			}
		}
	}
	err := formDecoder.Decode(&request, filled)
	if problems, ok := errors.AsType[schema.MultiError](err); ok {
		name := slices.Min(slices.Collect(maps.Keys(problems)))
		if conversion, _ := errors.AsType[schema.ConversionError](problems[name]); conversion.Err != nil {
			return request, fault.InvalidRequest.OnField(name, fault.MessageOf(conversion.Err))
		}
		return request, fault.BadField(name, "value.unreadable")
	}
	return request, err
}

// method is a change that the store makes.
type method[Q, T any] = func(context.Context, inventory.Call, Q) (inventory.Result[T], error)

// about ties a method to the id or code that it is about.
func about[K, Q, T any](
	subject K, m func(context.Context, inventory.Call, K, Q) (inventory.Result[T], error),
) method[Q, T] {
	return func(ctx context.Context, call inventory.Call, request Q) (inventory.Result[T], error) {
		return m(ctx, call, subject, request)
	}
}

// send makes a change under the form's key.
func send[Q, T any](v *visit, m method[Q, T], request Q) (T, error) {
	return sendAs(v, v.typed.Get("key"), m, request)
}

// sendAs makes a change, and lets the browser's next reads see it.
func sendAs[Q, T any](v *visit, key string, m method[Q, T], request Q) (none T, _ error) {
	result, err := m(v.ctx, inventory.Call{Actor: v.actor, Key: key, Withdrawn: v.isLate()}, request)
	v.replayed, v.warnings = result.Replayed, result.Warnings
	if result.Token != "" {
		v.catchUpTo(result.Token)
		v.setCookie(writeCookie, string(result.Token), writeLifetime)
	}
	if fault.CodeOf(err) == fault.IdempotencyKeyReused {
		err = fault.IdempotencyKeyReused.Because("form.sent_before")
	}
	if err != nil {
		return none, err
	}
	return result.Value()
}

// isLate reports whether the browser kept the press for so long that it should only learn what became of it.
func (v *visit) isLate() bool { return v.typed.Has("late") }

// showAnew drops what was typed over values that someone else has
// changed since, so that pressing again cannot erase them.
func (v *visit) showAnew(err error) error {
	if fault.CodeOf(err) == fault.VersionConflict {
		v.typed = url.Values{}
	}
	return err
}

// showNewVersion is showAnew for a form that overwrites nothing: it keeps all but the version.
func (v *visit) showNewVersion(err error) error {
	if fault.CodeOf(err) == fault.VersionConflict {
		v.typed.Del("expected_version")
	}
	return err
}

// submit sends the form as it was typed.
func submit[Q, T any](v *visit, m method[Q, T]) (none T, _ error) {
	request, err := decode[Q](v.typed)
	if err != nil {
		return none, err
	}
	return send(v, m, request)
}

type methodOnID[Q, T any] = func(context.Context, inventory.Call, allocation.ID, Q) (inventory.Result[T], error)

// submitOn is submit for a method about the id in that text.
func submitOn[Q, T any](v *visit, text string, m methodOnID[Q, T]) (none T, _ error) {
	id, err := parseID(text)
	if err != nil {
		return none, err
	}
	return submit(v, about(id, m))
}

// onPage is an action on the id in the path. The key is that of the message which follows it.
func onPage[Q, T any](m methodOnID[Q, T], key string) action {
	return func(v *visit) (done, error) {
		_, err := submitOn(v, v.r.PathValue("id"), m)
		return done{message: v.say(key)}, err
	}
}

// onRow is an action on the id of the row that holds the form.
func onRow[Q, T any](m methodOnID[Q, T], key string) action {
	return func(v *visit) (done, error) {
		_, err := submitOn(v, v.typed.Get("for"), m)
		return done{message: v.say(key)}, err
	}
}
