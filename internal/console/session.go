package console

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"ordersaga/internal/api"
)

const (
	sessionCookie = "ordersaga_session"
	sessionLength = 12 * time.Hour
)

// session is a time of expiry, signed with the admin token. So every instance accepts it, the
// browser never keeps the token, and a new token ends all sessions.
func (c *console) session(expires int64) string {
	text := strconv.FormatInt(expires, 10)
	mac := hmac.New(sha256.New, []byte(c.server.Tokens.Admin))
	mac.Write([]byte("console session until " + text))
	return text + "." + hex.EncodeToString(mac.Sum(nil))
}

func (c *console) signedIn(r *http.Request) bool {
	tokens := c.server.Tokens
	if tokens.None() || tokens.IsAdmin(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")) {
		return true
	}
	cookie, err := r.Cookie(sessionCookie)
	if err != nil || tokens.Admin == "" {
		return false
	}
	text, _, _ := strings.Cut(cookie.Value, ".")
	expires, err := strconv.ParseInt(text, 10, 64)
	return err == nil && time.Now().Unix() < expires && hmac.Equal([]byte(cookie.Value), []byte(c.session(expires)))
}

type signInPage struct {
	Next            string
	Wrong, Possible bool
}

func (c *console) askToSignIn(w http.ResponseWriter, r *http.Request, next string, wrong bool) {
	if r.Method != http.MethodGet && !wrong {
		next = "/" // A form's target is no page to come back to.
	}
	w.Header().Set("WWW-Authenticate", "Bearer")
	c.render(w, r, http.StatusUnauthorized, show("sign-in", "", "Sign in", signInPage{Next: next, Wrong: wrong, Possible: c.server.Tokens.Admin != ""}))
}

var ownPage = regexp.MustCompile(`^/console/[a-z][^\\]*$`)

func (c *console) signIn(w http.ResponseWriter, r *http.Request) {
	if err := readForm(r, []string{"next", "token"}); err != nil {
		c.showError(w, r, err)
		return
	}
	next := r.PostForm.Get("next")
	if len(next) > api.MaxURLBytes || !ownPage.MatchString(next) {
		next = "/"
	}
	if !c.server.Tokens.IsAdmin(strings.TrimSpace(r.PostForm.Get("token"))) {
		c.askToSignIn(w, r, next, true)
		return
	}
	setSession(w, r, c.session(time.Now().Add(sessionLength).Unix()), int(sessionLength.Seconds()))
	http.Redirect(w, r, next, http.StatusSeeOther)
}

func signOut(w http.ResponseWriter, r *http.Request) {
	setSession(w, r, "", -1)
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

func setSession(w http.ResponseWriter, r *http.Request, value string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: sessionCookie, Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: strings.HasPrefix(r.Header.Get("Origin"), "https:"), // TLS ends at a proxy, so only the browser knows.
	})
}
