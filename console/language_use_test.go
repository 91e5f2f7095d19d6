package console

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"text/template/parse"
)

// sources is what the console's Go, templates and scripts do with messages.
type sources struct {
	literals map[string]string // every string, with a file that has it
	families map[string]bool   // the first arguments of label
	calls    []messageCall
}

// messageCall is a call that words a message. Its key is empty unless that is a literal.
type messageCall struct {
	file, key string
	names     []string
}

func readSources(t *testing.T) *sources {
	t.Helper()
	s := &sources{literals: map[string]string{}, families: map[string]bool{"fault": true, "term": true}}
	for _, path := range matching("*.go") {
		if !strings.HasSuffix(path, "_test.go") {
			s.readGo(t, path)
		}
	}
	for _, path := range matching("templates/*.html", "templates/pages/*.html") {
		for _, tree := range parseTemplate(t, path) {
			walkTemplate(tree.Root, func(node parse.Node) { s.readNode(path, node) })
		}
	}
	scriptKey := regexp.MustCompile(`"(script\.[\w.]+)"`)
	for _, path := range matching("assets/*.js") {
		for _, found := range scriptKey.FindAllStringSubmatch(readFile(t, path), -1) {
			s.literals[found[1]] = path
		}
	}
	return s
}

func matching(patterns ...string) (paths []string) {
	for _, pattern := range patterns {
		found, _ := filepath.Glob(pattern)
		paths = append(paths, found...)
	}
	return paths
}

// called takes the arguments of a call, each as its text if it is a literal.
func (s *sources) called(path, function string, arguments []string) {
	if len(arguments) == 0 {
		return
	}
	switch function {
	case "label":
		s.families[arguments[0]] = true
	case "t", "say", "rich":
		call := messageCall{file: path, key: arguments[0]}
		for pair := range slices.Chunk(arguments[1:], 2) {
			call.names = append(call.names, pair[0])
		}
		s.calls = append(s.calls, call)
	}
}

func (s *sources) readGo(t *testing.T, path string) {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	for node := range ast.Preorder(file) {
		s.literals[goLiteral(node)] = path
		call, isCall := node.(*ast.CallExpr)
		if !isCall {
			continue
		}
		var arguments []string
		for _, argument := range call.Args {
			arguments = append(arguments, goLiteral(argument))
		}
		if method, isMethod := call.Fun.(*ast.SelectorExpr); isMethod {
			s.called(path, method.Sel.Name, arguments)
		}
	}
}

func goLiteral(node ast.Node) (text string) {
	if literal, ok := node.(*ast.BasicLit); ok {
		text, _ = strconv.Unquote(literal.Value)
	}
	return text
}

func (s *sources) readNode(path string, node parse.Node) {
	s.literals[templateLiteral(node)] = path
	if command, isCommand := node.(*parse.CommandNode); isCommand {
		var arguments []string
		for _, argument := range command.Args[1:] {
			arguments = append(arguments, templateLiteral(argument))
		}
		s.called(path, command.Args[0].String(), arguments)
	}
}

func templateLiteral(node parse.Node) string {
	if literal, ok := node.(*parse.StringNode); ok {
		return literal.Text
	}
	return ""
}

func parseTemplate(t *testing.T, path string) map[string]*parse.Tree {
	t.Helper()
	tree, trees := parse.New(path), map[string]*parse.Tree{}
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(readFile(t, path), "", "", trees); err != nil {
		t.Fatal(err)
	}
	return trees
}

// walkTemplate visits the nodes in the order of the source.
func walkTemplate(node parse.Node, visit func(parse.Node)) {
	visit(node)
	for _, child := range childrenOf(node) {
		walkTemplate(child, visit)
	}
}

func childrenOf(node parse.Node) (children []parse.Node) {
	switch n := node.(type) {
	case *parse.ListNode:
		if n != nil {
			return n.Nodes
		}
	case *parse.PipeNode:
		for i := 0; n != nil && i < len(n.Cmds); i++ {
			children = append(children, n.Cmds[i])
		}
	case *parse.CommandNode:
		return n.Args
	case *parse.ActionNode:
		return []parse.Node{n.Pipe}
	case *parse.TemplateNode:
		return []parse.Node{n.Pipe}
	case *parse.ChainNode:
		return []parse.Node{n.Node}
	case *parse.IfNode:
		return []parse.Node{n.Pipe, n.List, n.ElseList}
	case *parse.RangeNode:
		return []parse.Node{n.Pipe, n.List, n.ElseList}
	case *parse.WithNode:
		return []parse.Node{n.Pipe, n.List, n.ElseList}
	}
	return children
}

func TestEveryMessageIsGivenTheValuesThatItNames(t *testing.T) {
	t.Parallel()
	for _, call := range readSources(t).calls {
		message := english().messages[call.key]
		if message == nil {
			if call.key != "" {
				t.Errorf("%s: there is no message %q", call.file, call.key)
			}
			continue
		}
		want := placeholders(message)
		if message.One != "" && !slices.Contains(want, pluralParam) {
			want = append(want, pluralParam)
		}
		if !slices.Equal(slices.Sorted(slices.Values(call.names)), slices.Sorted(slices.Values(want))) {
			t.Errorf("%s: %s is given %q, want %q", call.file, call.key, call.names, want)
		}
	}
}

func TestNoMessageIsMissingOrUnused(t *testing.T) {
	t.Parallel()
	s := readSources(t)
	staff, _ := staffEnglish(t)
	sections := map[string]bool{}
	for key := range english().messages {
		section, _, _ := strings.Cut(key, ".")
		sections[section] = true
		if s.literals[key] == "" && !s.families[section] && !s.families[key[:strings.LastIndex(key, ".")]] {
			t.Errorf("nothing uses the message %s", key)
		}
	}
	likeAKey := regexp.MustCompile(`^([a-z_]+)(\.[a-z_]+)+$`)
	isFile := regexp.MustCompile(`\.(html|js|css|svg|csv|xlsx|wasm)$`).MatchString
	for text, path := range s.literals {
		found := likeAKey.FindStringSubmatch(text)
		known := staff[text] != nil || staff[faultPrefix+text] != nil || s.families[text]
		if found != nil && sections[found[1]] && !known && !isFile(text) {
			t.Errorf("%s: there is no message %q", path, text)
		}
	}
}

// findInCode returns the first group of each match in the files, without their tests.
func findInCode(t *testing.T, pattern string, globs ...string) (found []string) {
	t.Helper()
	expression := regexp.MustCompile(pattern)
	for _, path := range matching(globs...) {
		for _, match := range expression.FindAllStringSubmatch(readFile(t, path), -1) {
			if !strings.HasSuffix(path, "_test.go") {
				found = append(found, match[1])
			}
		}
	}
	if len(found) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	return found
}

func TestEveryFixedValueAndFieldHasAMessage(t *testing.T) {
	t.Parallel()
	code := []string{"*.go", "../allocation/*.go", "../inventory/*.go", "../inventory/query/*.go",
		"../internal/access/*.go", "../internal/auth/*.go", "../internal/stockfile/*.go"}
	unshown := []string{"status.drill", "recall.why.named", "term.version"}
	for family, pattern := range map[string]string{
		"entry": `\w +EntryKind = `, "status": `\w +(?:Transfer|Recall)?Status = `, "bucket": `\w +Bucket = `,
		"role": `\w +Role = `, "recall.stage": `\w +Stage = `, "recall.match": `\w +Match = `,
		"recall.step": `\w +StepKind = `, "recall.why": `\w +Why = `,
		"term": `(?:\w +Field = |(?:BadField|OnField|CheckText|RequireText|CheckRange|CheckCode)\()`,
	} {
		for _, value := range findInCode(t, pattern+`"(\w+)"`, code...) {
			key := family + "." + value
			if english().messages[key] == nil && !slices.Contains(unshown, key) {
				t.Errorf("there is no message %s", key)
			}
		}
	}
}
