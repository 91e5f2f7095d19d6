package console

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"

	"github.com/fefo/fefo/internal/door"
)

//go:embed templates assets languages
var files embed.FS

// parsePages returns each page's template, set in the layout and bound to the language.
func (l *locale) parsePages() map[string]*template.Template {
	layout := template.New("layout.html").Funcs(templateFuncs).Funcs(l.templateFuncs()).Funcs(markupFuncs(nil))
	template.Must(layout.ParseFS(files, "templates/*.html"))
	names, _ := fs.Glob(files, "templates/pages/*.html") // the pattern is valid
	parsed := map[string]*template.Template{}
	for _, name := range names {
		page := template.Must(template.Must(layout.Clone()).ParseFS(files, name))
		parsed[strings.TrimSuffix(path.Base(name), ".html")] = page.Funcs(markupFuncs(page))
	}
	return parsed
}

// markupFuncs make the markup that a rich message may hold, with the page's own templates.
func markupFuncs(page *template.Template) template.FuncMap {
	part := func(name string, data any) (template.HTML, error) {
		var markup strings.Builder
		err := page.ExecuteTemplate(&markup, name, data)
		return template.HTML(markup.String()), err
	}
	link := func(address, text string) (template.HTML, error) { return part("link", choice{address, text}) }
	return template.FuncMap{"part": part, "link": link}
}

// render sends a whole page or none of it.
func (v *visit) render(name string, data any) {
	p, status := v.page(data)
	var body bytes.Buffer
	err := v.pages()[name].Execute(&body, p)
	v.working.Release()
	if err == nil {
		err = v.Budgets.HoldReply(v.ctx, &v.held, v.r, body.Len())
	}
	if err != nil {
		shown := v.problem(err)
		http.Error(v.w, v.written(shown.Message), door.Statuses[shown.Code])
		return
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = body.WriteTo(v.w) // the browser has gone
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// assetEdition is in every asset's path, so that browsers may keep assets for good.
var assetEdition = sync.OnceValue(func() string {
	var all []byte
	names, _ := fs.Glob(files, "assets/*") // the pattern is valid, and the files are embedded
	for _, name := range names {
		data, _ := files.ReadFile(name)
		all = append(all, data...)
	}
	return digest(all)[:12]
})

func assetPath(name string) string { return "/assets/" + assetEdition() + "/" + name }

func serveAsset(w http.ResponseWriter, r *http.Request) {
	if r.PathValue("edition") == assetEdition() {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	if r.PathValue("name") == "decoder.js" {
		w.Header().Set("Content-Security-Policy", decoderPolicy)
	}
	http.ServeFileFS(w, r, files, "assets/"+r.PathValue("name"))
}
