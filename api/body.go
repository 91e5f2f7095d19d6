package api

import (
	"bytes"
	"errors"
	"io"
	"os"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/fefo/fefo/internal/budget"
	"github.com/fefo/fefo/internal/fault"
)

var (
	byteOrderMark = []byte("\xef\xbb\xbf")
	strict        = json.RejectUnknownMembers(true)
	smallBodies   = sync.Pool{New: func() any { return new([budget.SmallBodyBytes]byte) }}
)

// decodeBody reads a JSON body, whatever Content-Type says. An empty one leaves request as it is.
func (c *call) decodeBody(request any) error {
	if c.r.ContentLength > MaxBodyBytes {
		return tooLarge(MaxBodyBytes)
	}
	buffer := smallBodies.Get().(*[budget.SmallBodyBytes]byte)
	defer smallBodies.Put(buffer)
	body, err := c.readBody(buffer[:])
	if err != nil {
		return err
	}
	body = bytes.TrimSpace(bytes.TrimPrefix(body, byteOrderMark))
	if len(body) == 0 {
		return nil
	}
	if len(body) > budget.SmallBodyBytes {
		if err := checkJSON(body); err != nil {
			return err
		}
	}
	if err := json.Unmarshal(body, request, strict); err != nil {
		// Broken text comes first, even when it lies after a bad value.
		if broken := checkJSON(body); broken != nil {
			return broken
		}
		return badValue(err)
	}
	return nil
}

// readBody uses buffer if the body fits, and otherwise takes from the budget.
func (c *call) readBody(buffer []byte) ([]byte, error) {
	for size := 0; size < len(buffer); {
		n, err := c.r.Body.Read(buffer[size:])
		size += n
		if errors.Is(err, io.EOF) {
			return buffer[:size], nil
		} else if err != nil {
			return nil, unreadable(err)
		}
	}
	if err := c.take(c.budgets.Bodies, budget.BodyCost(c.r, MaxBodyBytes)); err != nil {
		return nil, err
	}
	body := bytes.NewBuffer(make([]byte, 0, max(c.r.ContentLength, 0)+bytes.MinRead))
	body.Write(buffer)
	if _, err := body.ReadFrom(io.LimitReader(c.r.Body, int64(MaxBodyBytes+1-len(buffer)))); err != nil {
		return nil, unreadable(err)
	}
	if body.Len() > MaxBodyBytes {
		return nil, tooLarge(MaxBodyBytes)
	}
	return body.Bytes(), nil
}

func tooLarge(limit int) error {
	return fault.TooLarge.Because("body.too_large", fault.Int("max", limit>>20))
}

func unreadable(err error) error {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return fault.MalformedRequest.Because("body.too_slow")
	}
	return fault.MalformedRequest.Because("body.cut_short")
}

// checkJSON checks the syntax and the number of values, without building any.
func checkJSON(body []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body))
	for values := 0; decoder.InputOffset() < int64(len(body)); {
		if _, err := decoder.ReadToken(); err != nil {
			return malformed(err)
		}
		depth := decoder.StackDepth()
		kind, length := decoder.StackIndex(depth)
		if kind == '[' || length%2 == 0 && length > 0 { // not a name, nor an object's opening
			values++
		}
		switch {
		case depth == 0 && decoder.InputOffset() < int64(len(body)):
			return fault.MalformedRequest.Because("body.text_after_end", fault.Int("offset", decoder.InputOffset()))
		case kind == '[' && length > MaxListItems:
			return fault.BadField(fieldName(decoder.StackPointer().Parent()), "value.list_too_long")
		case values > MaxBodyValues:
			return fault.TooLarge.Because("body.too_many_values", fault.Int("max", MaxBodyValues))
		}
	}
	if decoder.StackDepth() > 0 {
		return malformed(io.ErrUnexpectedEOF)
	}
	return nil
}

func malformed(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case !ok:
		return fault.MalformedRequest.Because("body.ends_early")
	case errors.Is(err, jsontext.ErrDuplicateName):
		return fault.MalformedRequest.OnField(fieldName(syntax.JSONPointer), fault.Say("value.given_twice"))
	}
	return fault.MalformedRequest.Because("body.not_json",
		fault.Nested("cause", fault.MessageOf(syntax.Err)), fault.Int("offset", syntax.ByteOffset))
}

func badValue(err error) error {
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return malformed(err)
	}
	field := fieldName(semantic.JSONPointer)
	if errors.Is(err, json.ErrUnknownName) {
		return fault.BadField(field, "value.unknown_field")
	}
	return fault.InvalidRequest.OnField(field, expectation(semantic.GoType, semantic.Err))
}

// expectation says what a value of the type must be, in words that follow a field's name.
func expectation(t reflect.Type, cause error) fault.Message {
	for t != nil && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch {
	case t == nil:
		return fault.Say("value.invalid")
	case t == reflect.TypeFor[time.Time]():
		return fault.Say("value.not_a_time")
	case reflect.PointerTo(t).Implements(textUnmarshaler):
		message, explained := errors.AsType[fault.Message](cause)
		if !explained {
			return fault.Say("value.not_a_string")
		}
		return message
	}
	switch t.Kind() {
	case reflect.String:
		return fault.Say("value.not_a_string")
	case reflect.Bool:
		return fault.Say("value.not_a_boolean")
	case reflect.Slice:
		return fault.Say("value.not_a_list")
	case reflect.Struct, reflect.Map:
		return fault.Say("value.not_an_object")
	}
	return fault.Say("value.not_an_integer")
}

// maxFieldName cuts short a name that is echoed from the request.
const maxFieldName = 200

// fieldName turns /lines/2/quantity into lines[2].quantity.
func fieldName(pointer jsontext.Pointer) string {
	var name strings.Builder
	for token := range pointer.Tokens() {
		if _, err := strconv.ParseUint(token, 10, 32); err == nil && name.Len() > 0 {
			name.WriteString("[" + token + "]")
		} else {
			name.WriteString("." + token)
		}
	}
	if name.Len() == 0 {
		return "body"
	}
	return strings.ToValidUTF8(name.String()[1:min(name.Len(), maxFieldName)], "")
}
