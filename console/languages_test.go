package console

import (
	"fmt"
	"html/template"
	"io/fs"
	"maps"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/BurntSushi/toml"
	"github.com/nicksnyder/go-i18n/v2/i18n"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

const englishFile = "languages/en-GB.toml"

// languageFiles has each file's own messages, without those that the default language lends it.
func languageFiles(t *testing.T) map[string]map[string]*i18n.Message {
	t.Helper()
	all := map[string]map[string]*i18n.Message{}
	paths, _ := fs.Glob(files, "languages/*.toml")
	for _, path := range paths {
		file, err := i18n.ParseMessageFileBytes([]byte(readFile(t, path)), path,
			map[string]i18n.UnmarshalFunc{"toml": toml.Unmarshal})
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		all[path] = map[string]*i18n.Message{}
		for _, message := range file.Messages {
			all[path][message.ID] = message
		}
	}
	return all
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// placeholders are the names in all of a message's forms, sorted.
func placeholders(message *i18n.Message) []string {
	names := map[string]bool{}
	for _, text := range formsOf(message) {
		fault.Fill(text, func(name string) string { names[name] = true; return "" })
	}
	return slices.Sorted(maps.Keys(names))
}

// staffEnglish is every message that staff can be shown, the faults among them.
func staffEnglish(t *testing.T) (staff, api map[string]*i18n.Message) {
	t.Helper()
	api = map[string]*i18n.Message{}
	for key, phrase := range fault.ReadPhrases(readFile(t, "../internal/fault/english.properties")) {
		api[faultPrefix+string(key)] = &i18n.Message{Other: phrase}
	}
	staff = maps.Clone(api)
	maps.Copy(staff, english().messages)
	return staff, api
}

func TestEveryLanguageHasEveryMessageWithTheSamePlaceholders(t *testing.T) {
	t.Parallel()
	staff, _ := staffEnglish(t)
	for path, messages := range languageFiles(t) {
		for key, original := range staff {
			message := messages[key]
			switch {
			case message == nil && strings.HasPrefix(key, faultPrefix) && path == englishFile: // the API's will do
			case message == nil:
				t.Errorf("%s lacks %s", path, key)
			case !slices.Equal(placeholders(message), placeholders(original)):
				t.Errorf("%s: %s has %q, want %q", path, key, placeholders(message), placeholders(original))
			}
		}
		for key := range messages {
			if staff[key] == nil {
				t.Errorf("%s has %s, which English has not", path, key)
			}
		}
	}
}

func TestStaffsWordsForAFaultUseOnlyItsParameters(t *testing.T) {
	t.Parallel()
	staff, api := staffEnglish(t)
	for key, message := range staff {
		if !strings.HasPrefix(key, faultPrefix) {
			continue
		}
		if api[key] == nil {
			t.Errorf("there is no %s", key)
			continue
		}
		for _, name := range placeholders(message) {
			if !slices.Contains(placeholders(api[key]), name) {
				t.Errorf("%s has no parameter %q", key, name)
			}
		}
	}
}

func TestNoMessageHasAWordOfTheAPI(t *testing.T) {
	t.Parallel()
	staff, _ := staffEnglish(t)
	apiWord := regexp.MustCompile(`[a-z]+_[a-z]+|\b(bucket|gtins|allocation)\b`)
	for key, message := range staff {
		if strings.HasPrefix(key, "fault.advice.") { // fault.file.question points to the form instead
			continue
		}
		for _, text := range formsOf(message) {
			if word := apiWord.FindString(fault.Fill(text, func(string) string { return " " })); word != "" {
				t.Errorf("%s says %s; give staff other words in %s", key, word, englishFile)
			}
		}
	}
}

func TestTheLanguageIsTheChosenOneOrElseTheBrowsers(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ chosen, accepted, want string }{
		{"", "", "en-GB"}, {"", "en-US,en;q=0.9,zh;q=0.8", "en-GB"}, {"", "zh-CN,zh;q=0.9,en;q=0.8", "zh-CN"},
		{"", "zh", "zh-CN"}, {"", "zh-SG", "zh-CN"}, {"", "fi,zh;q=0.5", "zh-CN"}, {"", "fi", "en-GB"},
		{"", "??;q=x", "en-GB"}, {"en-GB", "zh-CN", "en-GB"}, {"zh-CN", "en", "zh-CN"}, {"fi", "zh", "zh-CN"},
	} {
		r := httptest.NewRequest("GET", "/", nil)
		r.Header.Set("Accept-Language", c.accepted)
		if got := localeOf(r, c.chosen).tag.String(); got != c.want {
			t.Errorf("with %q chosen and %q accepted it is %s, want %s", c.chosen, c.accepted, got, c.want)
		}
	}
}

func TestOneFileAddsALanguageWithItsPluralsNumbersAndDates(t *testing.T) {
	t.Parallel()
	all, err := readLocales(fstest.MapFS{
		englishFile: {Data: []byte(readFile(t, englishFile))},
		"languages/pl.toml": {Data: []byte(`month.3 = "mar"
			expiry.days.one = "{count} dzień"
			expiry.days.few = "{count} dni"
			expiry.days.many = "aż {count} dni"
			expiry.days.other = "{count} dnia"`)},
	})
	if err != nil {
		t.Fatal(err)
	}
	polish := all[1]
	got := []string{polish.date(allocation.MustDate("2027-03-10")), polish.say("expiry.weeks", "count", 1)}
	for _, count := range []any{1, 22, 12005, allocation.MustAmount("1.5")} {
		got = append(got, polish.say("expiry.days", "count", count))
	}
	want := []string{"10 mar 2027", "1 week left", "1 dzień", "22 dni", "aż 12\u00a0005 dni", "1,5 dnia"}
	if !slices.Equal(got, want) {
		t.Errorf("it says %q, want %q", got, want)
	}
}

func TestUsersTextInAMessageStaysText(t *testing.T) {
	t.Parallel()
	got := fmt.Sprint(english().rich("format.aside", "text", `<b>{remark}"`, "remark", template.HTML("<i>x</i>")))
	if want := "&lt;b&gt;{remark}&#34; (<i>x</i>)"; got != want {
		t.Errorf("it is %s, want %s", got, want)
	}
}
