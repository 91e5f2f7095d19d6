package fault

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const moduleRoot = "../.."

func TestTheCodeAndTheCatalogueHaveTheSameKeysAndParameters(t *testing.T) {
	t.Parallel()
	code := readCode(t)
	unused := maps.Clone(english())
	for call, keyAt := range code.callsWithKeys {
		place := code.positions.Position(call.Pos())
		key := Key(literal(call.Args[keyAt]))
		phrase, known := english()[key]
		if !known {
			t.Errorf("%s: the key %q is not a literal that the catalogue has", place, key)
			continue
		}
		delete(unused, key)
		var given []string
		for _, param := range call.Args[keyAt+1:] {
			given = append(given, code.nameOf(param))
		}
		slices.Sort(given)
		if !slices.Equal(given, namesIn(phrase)) {
			t.Errorf("%s: %s is given %q, but its phrase has %q", place, key, given, namesIn(phrase))
		}
	}
	for key := range unused {
		t.Errorf("nothing uses the key %s", key)
	}
}

func TestTheCatalogueHasNoRepeatedOrMalformedEntry(t *testing.T) {
	t.Parallel()
	if entries := countEntries(englishFile); entries != len(english()) {
		t.Errorf("it has %d entries, but %d keys", entries, len(english()))
	}
}

func countEntries(file string) (entries int) {
	for line := range strings.Lines(file) {
		if strings.TrimSpace(line) != "" && line[0] != '#' && !strings.HasSuffix(line, "\\\n") {
			entries++
		}
	}
	return entries
}

func filesEndingIn(t *testing.T, suffix string) (paths []string) {
	t.Helper()
	err := filepath.WalkDir(moduleRoot, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != moduleRoot && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case strings.HasSuffix(path, suffix) && !strings.HasSuffix(path, "_test.go"):
			paths = append(paths, path)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

// code is the module's source. It knows functions by name alone, which is quick and needs no build.
type code struct {
	positions   *token.FileSet
	files       []*ast.File
	keyAt       map[string]int           // for each function that takes a Key, which argument that is
	paramMakers map[string]*ast.FuncDecl // the functions that return a Param
}

func readCode(t *testing.T) *code {
	t.Helper()
	c := &code{positions: token.NewFileSet(), keyAt: map[string]int{}, paramMakers: map[string]*ast.FuncDecl{}}
	for _, path := range filesEndingIn(t, ".go") {
		file, err := parser.ParseFile(c.positions, path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		c.files = append(c.files, file)
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok {
				c.learn(function)
			}
		}
	}
	return c
}

func (c *code) learn(function *ast.FuncDecl) {
	name, params, results := c.callee(function.Name), function.Type.Params, function.Type.Results
	if results.NumFields() == 1 && lastName(results.List[0].Type) == "Param" {
		c.paramMakers[name] = function
	}
	if n := len(params.List); n >= 2 && lastName(params.List[n-2].Type) == "Key" {
		rest, variadic := params.List[n-1].Type.(*ast.Ellipsis)
		if variadic && lastName(rest.Elt) == "Param" {
			c.keyAt[name] = params.NumFields() - 2
		}
	}
}

// callsWithKeys leaves out the calls that only pass on their own key and parameters.
func (c *code) callsWithKeys(yield func(call *ast.CallExpr, keyAt int) bool) {
	for _, file := range c.files {
		for node := range ast.Preorder(file) {
			call, isCall := node.(*ast.CallExpr)
			if !isCall {
				continue
			}
			at, takesKey := c.keyAt[c.callee(call.Fun)]
			if !takesKey || at >= len(call.Args) {
				continue
			}
			passesOn := call.Ellipsis.IsValid() && lastName(call.Args[at]) == "key"
			if !passesOn && !yield(call, at) {
				return
			}
		}
	}
}

// nameOf returns the name of the Param that an expression makes, or "" if that cannot be read from the source.
func (c *code) nameOf(param ast.Expr) string {
	call, isCall := param.(*ast.CallExpr)
	if !isCall || c.paramMakers[c.callee(call.Fun)] == nil {
		return ""
	}
	maker := c.paramMakers[c.callee(call.Fun)]
	if params := maker.Type.Params.List; len(params) > 0 && params[0].Names[0].Name == "name" {
		return literal(call.Args[0])
	}
	last := maker.Body.List[len(maker.Body.List)-1].(*ast.ReturnStmt)
	return c.nameOf(last.Results[0])
}

// callee is a function's name, with its directory unless it is exported.
func (c *code) callee(function ast.Expr) string {
	name := lastName(function)
	if token.IsExported(name) {
		return name
	}
	return filepath.Join(filepath.Dir(c.positions.File(function.Pos()).Name()), name)
}

// lastName is Say for both Say and fault.Say.
func lastName(expression ast.Expr) string {
	switch e := expression.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}

func literal(expression ast.Expr) (text string) {
	if basic, ok := expression.(*ast.BasicLit); ok {
		text, _ = strconv.Unquote(basic.Value)
	}
	return text
}
