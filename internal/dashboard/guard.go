package dashboard

import (
	"net/http"
)

// policy lets a page load only the dashboard's own files. With no trusted types,
// the browser also refuses to turn any string into markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// confined tells browsers to keep each answer from other sites, and out of caches.
func confined(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-Frame-Options", "DENY")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

// ownPagesOnly refuses what another site's page asks for, to which a proxy would add the user's token.
func ownPagesOnly(next http.Handler) http.Handler {
	protection := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The check passes every read, though the time that one takes can tell another site something.
		asWrite := *r
		asWrite.Method = http.MethodPost
		if protection.Check(&asWrite) != nil {
			writeJSON(w, http.StatusForbidden, problem{Message: "this request came from another site; open the dashboard itself"})
			return
		}
		next.ServeHTTP(w, r)
	})
}
