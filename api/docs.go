package api

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"maps"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/fefo/fefo/internal/door"
	"github.com/fefo/fefo/internal/fault"
)

//go:embed docs.html
var docsTemplate string

// What the docs page shows. It is made from the OpenAPI document, and needs no script.
type (
	docsPage struct {
		Version  string
		Sections []docsSection
		Types    []docsType
		Codes    []docsCode
	}
	docsSection struct {
		*huma.Tag
		Operations []docsOperation
	}
	docsOperation struct {
		*huma.Operation
		Parameters, Body []docsField
		Reply            docsField
		Sheets           bool
	}
	docsType struct {
		Name   string
		Fields []docsField
	}
	docsField struct {
		Name, In, Type, Doc string
		Required            bool
		IsList, IsNamed     bool
		Enum                []any
	}
	docsCode struct {
		Code    fault.Code
		Status  int
		Meaning string
	}
)

var meanings = map[fault.Code]string{
	fault.MalformedRequest:       "The body is not JSON, or a header or the query string cannot be read.",
	fault.IdempotencyKeyRequired: "A write of stock came without an Idempotency-Key.",
	fault.Unauthenticated:        "The token is missing, unknown or revoked.",
	fault.Forbidden:              "The token's role may not do this, or the warehouse is closed to it.",
	fault.NotFound:               "Nothing has that path or id.",
	fault.MethodNotAllowed:       "The path takes other methods; the Allow header names them.",
	fault.InsufficientStock:      "Too little can be sold. shortages says what blocks the stock that exists.",
	fault.VersionConflict:        "The batch has changed since expected_version. batch is its present state.",
	fault.BatchRecalled:          "The batch is under a recall.",
	fault.InvalidState:           "The order, transfer, recall or batch is not at a stage that allows this.",
	fault.SerialSold:             "The pack with that serial has been sold in this warehouse, and has not come back.",
	fault.ExceedsSold:            "The return is for more than was sold and not yet returned.",
	fault.WrongLot:               "The scanned pack is not of the lot to be picked.",
	fault.TooLarge:               "The body, the file or the export is beyond a limit.",
	fault.InvalidRequest:         "A field is unknown, missing or bad. errors names it.",
	fault.InvalidFile:            "The stock file has faults. errors gives each row and column.",
	fault.UnknownProduct:         "No product has that SKU or barcode.",
	fault.UnknownWarehouse:       "No warehouse has that code.",
	fault.IdempotencyKeyReused:   "The key was used before, for a different request.",
	fault.RateLimited:            "The token is over its rate limit. Send the request again.",
	fault.Internal:               "A fault in the server. Its log has the cause.",
	fault.Overloaded:             "The server has more work than it can queue. Send the request again.",
	fault.Unavailable:            "The database is out of reach. Send the request again.",
	fault.OutcomeUnknown:         "The write may or may not have been committed. Send it again, under the same key.",
}

func (a *API) renderDocs() ([]byte, error) {
	page := docsPage{Version: a.Version}
	for _, tag := range a.document.Tags {
		section := docsSection{Tag: tag}
		for _, op := range a.described {
			if op.Tags[0] == tag.Name {
				section.Operations = append(section.Operations, a.docsOperation(op))
			}
		}
		page.Sections = append(page.Sections, section)
	}
	for _, name := range slices.Sorted(maps.Keys(a.document.Components.Schemas.Map())) {
		page.Types = append(page.Types, docsType{name, a.docsFields(schemaPrefix + name)})
	}
	for code, status := range door.Statuses {
		page.Codes = append(page.Codes, docsCode{code, status, meanings[code]})
	}
	slices.SortFunc(page.Codes, func(a, b docsCode) int {
		return cmp.Or(cmp.Compare(a.Status, b.Status), cmp.Compare(a.Code, b.Code))
	})
	layout, err := template.New("docs").Parse(docsTemplate)
	if err != nil {
		return nil, err
	}
	var html bytes.Buffer
	err = layout.Execute(&html, page)
	return html.Bytes(), err
}

func (a *API) docsOperation(op *huma.Operation) docsOperation {
	shown := docsOperation{Operation: op}
	for _, param := range op.Parameters {
		if param.Name != headerConsistencyToken && param.In != "path" { // the conventions cover these
			field := newDocsField(param.Name, param.Schema, param.Required)
			field.In, field.Doc = param.In, param.Description
			shown.Parameters = append(shown.Parameters, field)
		}
	}
	if op.RequestBody != nil && op.RequestBody.Content[typeJSON[0]] != nil {
		shown.Body = a.docsFields(op.RequestBody.Content[typeJSON[0]].Schema.Ref)
	}
	content := op.Responses[strconv.Itoa(op.DefaultStatus)].Content
	if reply := content[typeJSON[0]]; reply != nil {
		shown.Reply, shown.Sheets = newDocsField("", reply.Schema, true), len(content) > 1
	}
	return shown
}

// docsFields keeps the order of the Go struct, which the document's maps have lost.
func (a *API) docsFields(ref string) (fields []docsField) {
	schemas := a.document.Components.Schemas
	schema := schemas.SchemaFromRef(ref)
	for _, field := range reflect.VisibleFields(schemas.TypeFromRef(ref)) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if property := schema.Properties[name]; property != nil {
			fields = append(fields, newDocsField(name, property, slices.Contains(schema.Required, name)))
		}
	}
	return fields
}

func newDocsField(name string, schema *huma.Schema, required bool) docsField {
	field := docsField{Name: name, Doc: schema.Description, Required: required, IsList: schema.Type == huma.TypeArray}
	if field.IsList {
		schema = schema.Items
	}
	field.Enum, field.IsNamed = schema.Enum, schema.Ref != ""
	switch {
	case field.IsNamed:
		field.Type = path.Base(schema.Ref)
	case schema.Type == huma.TypeString:
		field.Type = cmp.Or(schema.Format, schema.Type)
	default:
		field.Type = cmp.Or(schema.Type, "any JSON")
	}
	if schema.Default != nil {
		field.Doc = strings.TrimSpace(fmt.Sprintf("%s Default: %v.", field.Doc, schema.Default))
	}
	return field
}
