package console

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html/template"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
	"github.com/nicksnyder/go-i18n/v2/i18n"
	phrasing "github.com/nicksnyder/go-i18n/v2/i18n/template"
	"golang.org/x/text/language"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// defaultLanguage is for a browser that asks for none that there is, and for a message that a language lacks.
var defaultLanguage = language.BritishEnglish

// pluralParam is the placeholder whose value chooses between a message's plural forms.
const pluralParam = "count"

// locale is one language: the messages of its file in languages, and its way with numbers and dates.
type locale struct {
	tag       language.Tag
	messages  map[string]*i18n.Message // by key
	localizer *i18n.Localizer
	marks     numberMarks
	pages     func() map[string]*template.Template
}

// locales has the default language first. The files are read on first use, so that other commands start without them.
var locales = sync.OnceValue(func() []*locale {
	all, err := readLocales(files)
	if err != nil {
		panic(err) // the files are embedded, and a test reads them
	}
	return all
})

func readLocales(folder fs.FS) (all []*locale, _ error) {
	bundle := i18n.NewBundle(defaultLanguage)
	bundle.RegisterUnmarshalFunc("toml", toml.Unmarshal)
	paths, _ := fs.Glob(folder, "languages/*.toml") // the pattern is valid
	for _, path := range paths {
		file, err := bundle.LoadMessageFileFS(folder, path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if file.Tag == defaultLanguage {
			all = slices.Insert(all, 0, newLocale(bundle, file))
		} else {
			all = append(all, newLocale(bundle, file))
		}
	}
	for _, l := range all[1:] {
		for key, message := range all[0].messages {
			l.messages[key] = cmp.Or(l.messages[key], message)
		}
	}
	return all, nil
}

func newLocale(bundle *i18n.Bundle, file *i18n.MessageFile) *locale {
	l := &locale{
		tag: file.Tag, messages: map[string]*i18n.Message{}, marks: numberMarksOf(file.Tag),
		localizer: i18n.NewLocalizer(bundle, file.Tag.String()),
	}
	for _, message := range file.Messages {
		l.messages[message.ID] = message
	}
	l.pages = sync.OnceValue(l.parsePages)
	return l
}

var languageMatcher = sync.OnceValue(func() language.Matcher {
	var tags []language.Tag
	for _, l := range locales() {
		tags = append(tags, l.tag)
	}
	return language.NewMatcher(tags)
})

// localeOf is the language that was chosen in this browser, or else the nearest to those that it asks for.
func localeOf(r *http.Request, chosen string) *locale {
	_, at := language.MatchStrings(languageMatcher(), chosen, r.Header.Get("Accept-Language"))
	return locales()[at]
}

func chooseLanguage(v *visit) (done, error) {
	v.setCookie(languageCookie, localeOf(v.r, v.typed.Get("language")).tag.String(), languageLifetime)
	return done{to: localPath(v.typed.Get("then"))}, nil
}

// Language is the tag of the page's language.
func (p *page) Language() string { return p.visit.tag.String() }

// Languages are all that there are, each under its own name.
func (p *page) Languages() (all []choice) {
	for _, l := range locales() {
		all = append(all, choice{l.tag.String(), l.say("language.name")})
	}
	return all
}

// phrase returns a message, with its placeholders, in the plural form for the count, which may be empty.
func (l *locale) phrase(key, count string) (text string, found bool) {
	message, found := l.messages[key]
	if !found {
		return "", false
	}
	if count == "" {
		return message.Other, true
	}
	// Its only errors are for a language or a plural form that it has found a stand-in for.
	text, _ = l.localizer.Localize(&i18n.LocalizeConfig{
		MessageID: key, PluralCount: count, TemplateParser: phrasing.IdentityParser{},
	})
	return cmp.Or(text, message.Other), true
}

// say words a message. The pairs are a placeholder's name and its value, as in say("till.sold", "count", 3).
func (l *locale) say(key string, pairs ...any) string {
	return fault.Fill(l.phraseFor(key, pairs), func(name string) string { return l.written(valueOf(name, pairs)) })
}

// rich is say for values that are markup already. The message, and every other value, is escaped.
func (l *locale) rich(key string, pairs ...any) template.HTML {
	escaped := template.HTMLEscapeString(l.phraseFor(key, pairs))
	return template.HTML(fault.Fill(escaped, func(name string) string {
		value := valueOf(name, pairs)
		markup, isMarkup := value.(template.HTML)
		if isMarkup {
			return string(markup)
		}
		return template.HTMLEscapeString(l.written(value))
	}))
}

func (l *locale) phraseFor(key string, pairs []any) string {
	text, _ := l.phrase(key, fmt.Sprint(valueOf(pluralParam, pairs)))
	return cmp.Or(text, key)
}

func valueOf(name string, pairs []any) any {
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i] == name {
			return pairs[i+1]
		}
	}
	return ""
}

// written is a placeholder's value as its type asks.
func (l *locale) written(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case int, int32, int64:
		return l.number(fmt.Sprint(value))
	case allocation.Amount:
		return l.quantity(value)
	case allocation.Date:
		return l.date(value)
	case []string:
		return l.few(value)
	case fault.Message:
		return l.wording(nil).Word(value)
	}
	return fmt.Sprint(value)
}

// label names a fixed value, such as the status in_transit, by the message status.in_transit.
func (l *locale) label(family string, value any) string {
	code := fmt.Sprint(value)
	text, _ := l.phrase(family+"."+code, "")
	return cmp.Or(text, capital(spaced(code)))
}

// scriptPrefix begins the keys of the messages that assets/language.js gives to scripts.
const scriptPrefix = "script."

// pluralForms has a message's text under the name of each form that it has.
type pluralForms map[string]string

func formsOf(m *i18n.Message) pluralForms {
	forms := pluralForms{"zero": m.Zero, "one": m.One, "two": m.Two, "few": m.Few, "many": m.Many, "other": m.Other}
	maps.DeleteFunc(forms, func(_, text string) bool { return text == "" })
	return forms
}

// scriptMessages is JSON in which no "<" is left to end the element that holds it.
func (l *locale) scriptMessages() template.JS {
	all := map[string]pluralForms{}
	for key, message := range l.messages {
		if strings.HasPrefix(key, scriptPrefix) {
			all[key] = formsOf(message)
		}
	}
	encoded, _ := json.Marshal(all) // strings cannot fail
	return template.JS(encoded)
}
