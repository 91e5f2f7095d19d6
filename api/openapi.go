package api

import (
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/sheet"
)

const (
	bearerScheme   = "token"
	rolesExtension = "x-roles"
)

func newDocument(version string) *huma.OpenAPI {
	return &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{
			Title: "fefo", Version: version, License: &huma.License{Name: "Apache-2.0", Identifier: "Apache-2.0"},
			Description: "First-expired, first-out stock allocation. A request with an unknown field is refused; a " +
				"reply may gain fields.",
		},
		Servers: []*huma.Server{{URL: "/"}},
		Components: &huma.Components{
			Schemas:         newRegistry(),
			SecuritySchemes: map[string]*huma.SecurityScheme{bearerScheme: {Type: "http", Scheme: "bearer"}},
		},
	}
}

// section starts the group that the next routes belong to.
func (a *API) section(name, about string) {
	a.document.Tags = append(a.document.Tags, &huma.Tag{Name: name, Description: about})
}

// describe adds a route to the document.
func (a *API) describe(rt route) *huma.Operation {
	method, path, _ := strings.Cut(rt.pattern, " ")
	op := &huma.Operation{
		Method: method, Path: path, DefaultStatus: rt.status, OperationID: rt.id, Summary: rt.summary,
		Description: rt.doc,
		Tags:        []string{a.document.Tags[len(a.document.Tags)-1].Name},
		Parameters:  a.describeParameters(rt),
		RequestBody: a.describeBody(rt),
		Responses: map[string]*huma.Response{
			strconv.Itoa(rt.status): a.describeReply(rt),
			"default": {
				Description: "A problem. Its code says which.",
				Content:     a.content(typeProblem[0], reflect.TypeFor[Problem](), ""),
			},
		},
	}
	if rt.dryRunStatus != 0 {
		op.Responses[strconv.Itoa(rt.dryRunStatus)] = a.describeReply(rt)
		op.Responses[strconv.Itoa(rt.dryRunStatus)].Description = "A dry run. Nothing was changed."
	}
	if rt.needs != nil {
		op.Security = []map[string][]string{{bearerScheme: {}}}
		op.Extensions = map[string]any{rolesExtension: slices.DeleteFunc(slices.Clone(access.Roles),
			func(role access.Role) bool {
				return !slices.ContainsFunc(rt.needs, access.Actor{Roles: []access.Role{role}}.Can)
			})}
	}
	a.document.AddOperation(op)
	a.described = append(a.described, op)
	return op
}

func (a *API) describeParameters(rt route) (params []*huma.Param) {
	for _, name := range pathParams(rt.pattern) {
		params = append(params, &huma.Param{
			Name: name, In: "path", Required: true, Schema: textSchema(), Description: "Percent-encoded.",
		})
	}
	if rt.query != nil {
		fields := queryFields(rt.query)
		if rt.sheets {
			fields = append(fields, queryFields(reflect.TypeFor[formatChoice]())...)
		}
		for _, field := range fields {
			schema := huma.SchemaFromField(a.document.Components.Schemas, field, "")
			schema.Nullable = false
			params = append(params, &huma.Param{
				Name: queryName(field), In: "query", Schema: schema, Description: field.Tag.Get("doc"),
				Required: field.Tag.Get("required") == "true",
			})
		}
	}
	if rt.keyed {
		params = append(params, &huma.Param{
			Name: headerIdempotencyKey, In: "header", Required: !rt.dryRun, Schema: textSchema(),
			Description: "1 to 255 characters that name this action. Sending it again returns the first reply and " +
				"changes nothing.",
		})
	}
	if rt.needs != nil && isRead(rt) && !rt.text {
		params = append(params, &huma.Param{
			Name: headerConsistencyToken, In: "header", Schema: textSchema(),
			Description: "From the reply to a write that this read must see.",
		})
	}
	return params
}

func (a *API) describeBody(rt route) *huma.RequestBody {
	switch {
	case rt.upload:
		return &huma.RequestBody{
			Required: true, Description: "The file itself.",
			Content: map[string]*huma.MediaType{"application/octet-stream": fileContent()},
		}
	case rt.body == nil:
		return nil
	}
	required := a.document.Components.Schemas.Schema(rt.body, false, rt.id+"Request").Required
	return &huma.RequestBody{Required: len(required) > 0, Content: a.content(typeJSON[0], rt.body, rt.id+"Request")}
}

func (a *API) describeReply(rt route) *huma.Response {
	reply := &huma.Response{Description: http.StatusText(rt.status), Headers: map[string]*huma.Param{}}
	switch {
	case rt.text:
		reply.Content = map[string]*huma.MediaType{"text/plain": {Schema: textSchema()}}
	case rt.reply != nil:
		reply.Content = a.content(typeJSON[0], rt.reply, rt.id+"Reply")
	}
	if rt.sheets {
		reply.Content[sheet.CSV.ContentType()], reply.Content[sheet.XLSX.ContentType()] = fileContent(), fileContent()
	}
	if !isRead(rt) {
		reply.Headers[headerConsistencyToken] = &huma.Param{
			Schema: textSchema(), Description: "Send it with a read that must see this write.",
		}
	}
	if rt.keyed {
		reply.Headers[headerReplayed] = &huma.Param{
			Schema: textSchema(), Description: "true when this is the stored reply to an earlier request.",
		}
	}
	for name, description := range rt.headers {
		reply.Headers[name] = &huma.Param{Schema: textSchema(), Description: description}
	}
	return reply
}

// content describes a body. Only a type without a name takes the hint.
func (a *API) content(mediaType string, t reflect.Type, hint string) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{mediaType: {Schema: a.document.Components.Schemas.Schema(t, true, hint)}}
}

func isRead(rt route) bool { return strings.HasPrefix(rt.pattern, http.MethodGet) }

func textSchema() *huma.Schema { return &huma.Schema{Type: huma.TypeString} }

func fileContent() *huma.MediaType {
	return &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
}
