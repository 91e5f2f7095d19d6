package api

import (
	"encoding"
	"errors"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gorilla/schema"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

var textUnmarshaler = reflect.TypeFor[encoding.TextUnmarshaler]()

var queryDecoder = func() *schema.Decoder {
	decoder := schema.NewDecoder()
	decoder.SetAliasTag("query")
	return decoder
}()

// decodeQuery fills the structs that filters point to, and refuses a parameter that none has a query tag for.
func (c *call) decodeQuery(filters ...any) error {
	values, err := url.ParseQuery(c.r.URL.RawQuery)
	if err != nil {
		return fault.MalformedRequest.Because("request.query_not_encoded", fault.Nested("cause", fault.MessageOf(err)))
	}
	for _, filter := range filters {
		fields := queryFields(reflect.TypeOf(filter).Elem())
		setBareFlags(values, fields, c.r.URL.RawQuery)
		own, err := takeValues(values, fields)
		if err == nil {
			err = queryDecoder.Decode(filter, own)
		}
		if problems, ok := errors.AsType[schema.MultiError](err); ok {
			name := slices.Min(slices.Collect(maps.Keys(problems)))
			conversion, _ := errors.AsType[schema.ConversionError](problems[name])
			return fault.InvalidRequest.OnField(name, expectation(conversion.Type, conversion.Err))
		}
		if err != nil {
			return err
		}
	}
	if len(values) > 0 {
		return fault.BadField(slices.Min(slices.Collect(maps.Keys(values))), "value.unknown_parameter")
	}
	return nil
}

// setBareFlags reads ?dry_run as true. Taken for an empty value, and so for absent, it would really import.
func setBareFlags(values url.Values, fields []reflect.StructField, rawQuery string) {
	given := strings.Split(rawQuery, "&")
	for _, field := range fields {
		if name := queryName(field); field.Type.Kind() == reflect.Bool && len(values[name]) == 1 &&
			slices.Contains(given, name) {
			values.Set(name, "true")
		}
	}
}

// takeValues moves the fields' values out of values. One that is absent or empty is its field's default.
func takeValues(values url.Values, fields []reflect.StructField) (url.Values, error) {
	own := url.Values{}
	for _, field := range fields {
		name, fallback := queryName(field), field.Tag.Get("default")
		switch given := values[name]; {
		case len(given) > 1 && field.Type.Kind() != reflect.Slice:
			return nil, fault.BadField(name, "value.given_twice")
		case slices.ContainsFunc(given, isNotText):
			return nil, fault.BadField(name, "value.not_utf8")
		case len(given) > 1 || values.Get(name) != "":
			own[name] = given
		case fallback != "":
			own.Set(name, fallback)
		}
		delete(values, name)
	}
	return own, nil
}

// queryFields includes those of embedded structs.
func queryFields(t reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool {
		return queryName(f) == "" || queryName(f) == "-"
	})
}

func queryName(f reflect.StructField) string {
	name, _, _ := strings.Cut(f.Tag.Get("query"), ",")
	return name
}

// isNotText reports whether PostgreSQL would refuse the value.
func isNotText(value string) bool { return !utf8.ValidString(value) || strings.Contains(value, "\x00") }

// address is what a path can hold: an id, a name such as a SKU, or the two names of a location.
type address interface {
	allocation.ID | string | allocation.LocationName
}

// pathValue returns the route's path value.
func pathValue[P address](c *call) (value P, err error) {
	switch target := any(&value).(type) {
	case *allocation.ID:
		text, _ := c.pathText(0) // what is not text is no id either
		*target, err = allocation.ParseID(text)
		if err != nil {
			return value, fault.NotFound.Because("missing.id",
				fault.Quote("text", text), fault.Nested("problem", fault.MessageOf(err)))
		}
	case *string:
		*target, err = c.pathText(0)
	case *allocation.LocationName:
		target.Warehouse, err = c.pathText(0)
		if err == nil {
			target.Name, err = c.pathText(1)
		}
	}
	return value, err
}

// pathText returns what stands in the path's first or second braces, if it has any.
func (c *call) pathText(place int) (text string, err error) {
	if place >= len(c.params) {
		return "", nil
	}
	text = c.r.PathValue(c.params[place])
	// The router matches the path as it was sent only when decoding would change its meaning.
	if c.r.URL.RawPath != "" {
		text, err = url.PathUnescape(text)
	}
	if err != nil || isNotText(text) {
		return text, fault.BadField(c.params[place], "value.not_encoded")
	}
	return text, nil
}

var quotedStringEscapes = strings.NewReplacer(`\"`, `"`, `\\`, `\`)

// idempotencyKey takes the key bare, or as the quoted string of RFC 8941.
func (c *call) idempotencyKey() (string, error) {
	keys := c.r.Header[headerIdempotencyKey]
	switch {
	case len(keys) == 0:
		return "", nil
	case len(keys) > 1:
		return "", fault.MalformedRequest.Because("request.header_repeated",
			fault.Text("header", headerIdempotencyKey), fault.Int("count", len(keys)))
	}
	key := keys[0]
	if len(key) >= 2 && key[0] == '"' && key[len(key)-1] == '"' {
		key = quotedStringEscapes.Replace(key[1 : len(key)-1])
	}
	return key, nil
}
