package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/fefo/fefo/test/pgtest"
)

// example is a block of curl commands, and the JSON that the README shows after it.
var example = regexp.MustCompile("(?s)```sh\n(curl .*?)```.*?```json\n(.*?)```")

func TestReadmeExamplesGiveTheRepliesShown(t *testing.T) {
	t.Parallel()
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	examples := example.FindAllStringSubmatch(string(readme), -1)
	if blocks := strings.Count(string(readme), "```sh\ncurl"); len(examples) != blocks || blocks == 0 {
		t.Fatalf("%d of the README's %d curl blocks have a reply", len(examples), blocks)
	}
	printed, client, stop := serve(t, "serve", "--demo", "--database-url", pgtest.EmptyURL(t))
	defer stop()
	for _, e := range examples {
		shell := exec.CommandContext(t.Context(), "sh", "-ec",
			strings.ReplaceAll(e[1], "http://127.0.0.1:8080", client.URL))
		shell.Env = []string{"PATH=" + os.Getenv("PATH"), "FEFO_TOKEN=" + after(`Bearer (\S+)'`, printed)}
		replies, err := shell.Output()
		if err != nil {
			t.Fatalf("%s: %v", e[1], err)
		}
		if !shows(lastJSON(t, []byte(e[2])), lastJSON(t, replies)) {
			t.Errorf("%s\nreplied %s\nand the README shows %s", e[1], replies, e[2])
		}
	}
}

func lastJSON(t *testing.T, text []byte) (value any) {
	t.Helper()
	for decoder := json.NewDecoder(bytes.NewReader(text)); decoder.More(); {
		if err := decoder.Decode(&value); err != nil {
			t.Fatalf("%s: %v", text, err)
		}
	}
	return value
}

// shows reports whether the reply has all that is shown of it.
func shows(shown, reply any) bool {
	same := true
	switch shown := shown.(type) {
	case map[string]any:
		fields, _ := reply.(map[string]any)
		for name, value := range shown {
			same = same && shows(value, fields[name])
		}
	case []any:
		items, _ := reply.([]any)
		same = len(items) == len(shown)
		for i, value := range shown {
			same = same && shows(value, items[i])
		}
	default:
		same = shown == reply
	}
	return same
}
