package allocation

import "github.com/fefo/fefo/internal/fault"

// Warner is a reply that has warnings. Its JSON has them in English; Warned has them for any language.
type Warner interface{ Warned() []fault.Message }

// warnings makes the reply that embeds it a Warner.
type warnings struct{ messages []fault.Message }

// Warned is empty in a reply that was decoded from JSON.
func (w warnings) Warned() []fault.Message { return w.messages }

// warn adds a warning, and its English to the reply's own list.
func (w *warnings) warn(english *[]string, warning fault.Message) {
	w.messages, *english = append(w.messages, warning), append(*english, warning.English())
}
