package httpapi

import (
	"embed"
	"net/http"
)

// The dashboard's files hold no data: its script calls the API with the token.
var (
	//go:embed dashboard/*.js dashboard/*.css dashboard/*.svg
	dashboard embed.FS
	//go:embed dashboard/index.html
	dashboardPage []byte
)

// Trusted Types make the browser reject any string that would be parsed as markup.
const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// serveDashboard serves the dashboard, with status 401 unless r has the operator's
// token. The page is the same either way, and prompts for the token.
func (s *server) serveDashboard(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", contentSecurityPolicy)
	w.Header().Set("Referrer-Policy", "no-referrer")
	if s.Tokens.authenticateRequest(r) != roleOperator {
		w.Header().Set("WWW-Authenticate", "Bearer")
		w.WriteHeader(http.StatusUnauthorized)
	}
	_, _ = w.Write(dashboardPage) // as in writeOK
}
