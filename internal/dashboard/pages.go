package dashboard

import (
	"embed"
	"net/http"
	"path"
)

//go:embed assets
var assets embed.FS

// contentTypes does not leave it to the machine's tables, some of which call a script plain text.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

// addPages serves the files, which hold no data. All pages are at one depth, so that relative links work under any root.
func addPages(mux *http.ServeMux) {
	for _, page := range []string{"{$}", "fleet", "queues", "jobs", "job"} {
		mux.HandleFunc("GET /"+page, func(w http.ResponseWriter, r *http.Request) { serveAsset(w, r, "assets/index.html") })
	}
	mux.HandleFunc("GET /assets/{file...}", func(w http.ResponseWriter, r *http.Request) { serveAsset(w, r, "assets/"+r.PathValue("file")) })
}

func serveAsset(w http.ResponseWriter, r *http.Request, name string) {
	content, err := assets.ReadFile(name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", contentTypes[path.Ext(name)])
	_, _ = w.Write(content) // It fails only if the browser has left.
}
