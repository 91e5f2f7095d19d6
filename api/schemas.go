package api

import (
	"path"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/fefo/fefo/allocation"
)

const schemaPrefix = "#/components/schemas/"

// Stand-ins for the types whose JSON is not what their Go fields suggest.
type (
	amountSchema struct{}
	dateSchema   struct{}
	rawSchema    struct{}
)

func (amountSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Format: "decimal", Pattern: `^-?[0-9]+(\.[0-9]+)?$`}
}

func (dateSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Format: "date", Nullable: true}
}

func (rawSchema) Schema(huma.Registry) *huma.Schema { return &huma.Schema{} }

// registry turns Go types into schemas.
type registry struct{ huma.Registry }

func newRegistry() registry {
	owners := map[string]reflect.Type{}
	r := huma.NewMapRegistry(schemaPrefix, func(t reflect.Type, hint string) string {
		name := huma.DefaultSchemaNamer(t, hint)
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		if t.Kind() != reflect.Struct || t.Name() == "" {
			return name
		}
		if owner, taken := owners[name]; taken && owner != t { // by a type of another package
			return huma.DefaultSchemaNamer(reflect.TypeFor[struct{}](), path.Base(t.PkgPath())) + name
		}
		owners[name] = t
		return name
	})
	r.RegisterTypeAlias(reflect.TypeFor[allocation.Amount](), reflect.TypeFor[amountSchema]())
	r.RegisterTypeAlias(reflect.TypeFor[allocation.Date](), reflect.TypeFor[dateSchema]())
	r.RegisterTypeAlias(reflect.TypeFor[jsontext.Value](), reflect.TypeFor[rawSchema]())
	return registry{r}
}

// MarshalJSON corrects two assumptions of huma: here an empty list is never
// null, and a client must not refuse a reply that has gained a field.
func (r registry) MarshalJSON() ([]byte, error) {
	for _, schema := range r.Map() {
		schema.AdditionalProperties = nil
		for _, property := range schema.Properties {
			if property.Type == huma.TypeArray {
				property.Nullable = false
			}
		}
	}
	return json.Marshal(r.Map(), json.Deterministic(true))
}
