package console

import (
	"regexp"
	"strings"
	"testing"
	"text/template/parse"
)

var (
	readAttribute = regexp.MustCompile(`\s(?:aria-label|placeholder|title|alt)="([^"]*)"`)
	notProse      = regexp.MustCompile(`(?s)<pre.*?</pre>|<code.*?</code>|<[^>]*>|&\w+;|fefo`)
	someWords     = regexp.MustCompile(`\pL[^\n]*`)
	// A template's own strings are names, keys and addresses, which begin with no capital.
	likeALabel = regexp.MustCompile(`^\p{Lu}\p{Ll}|^\p{Han}`)
)

// literalText returns what a template would show in every language alike.
func literalText(tree *parse.Tree) (texts []string) {
	var markup strings.Builder
	walkTemplate(tree.Root, func(node parse.Node) {
		if text, isText := node.(*parse.TextNode); isText {
			markup.Write(text.Text)
		}
		if likeALabel.MatchString(templateLiteral(node)) {
			texts = append(texts, templateLiteral(node))
		}
	})
	shown := notProse.ReplaceAllString(markup.String(), "\n")
	for _, attribute := range readAttribute.FindAllStringSubmatch(markup.String(), -1) {
		shown += "\n" + attribute[1]
	}
	return append(texts, someWords.FindAllString(shown, -1)...)
}

func TestNoTemplateHasTextThatIsNotAMessage(t *testing.T) {
	t.Parallel()
	for _, path := range matching("templates/*.html", "templates/pages/*.html") {
		for name, tree := range parseTemplate(t, path) {
			if strings.HasSuffix(name, "attributes") { // it stands inside a tag
				continue
			}
			if texts := literalText(tree); len(texts) > 0 {
				t.Errorf("%s: %s has %q", path, name, texts)
			}
		}
	}
}
