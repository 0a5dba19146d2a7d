package console

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"ordersaga/internal/api"
	"ordersaga/internal/api/staff"
	"ordersaga/internal/service/audit"
)

const (
	sessionCookie = "ordersaga_session"
	sessionLength = 12 * time.Hour
)

// sessionKey binds a cookie's secret to a token, so that a new token or a removal ends the sign-in.
func sessionKey(secret string, member staff.Member) string {
	sum := sha256.Sum256([]byte(secret + " " + member.TokenHash))
	return hex.EncodeToString(sum[:])
}

// claim reads whom the cookie names, and the key under which that sign-in must be stored. The key is empty if it names nobody.
func (c *console) claim(r *http.Request) (member staff.Member, key string) {
	cookie, err := r.Cookie(sessionCookie)
	if err != nil {
		return member, ""
	}
	secret, encoded, _ := strings.Cut(cookie.Value, ".")
	name, _ := base64.RawURLEncoding.DecodeString(encoded) // A damaged name is nobody's.
	member, known := c.server.Roster.Named(string(name))
	if !known {
		return member, ""
	}
	return member, sessionKey(secret, member)
}

// SignedIn implements api.Pages.
func (c *console) SignedIn(r *http.Request) (staff.Member, error) {
	member, key := c.claim(r)
	if key == "" {
		return staff.Member{}, nil
	}
	if stands, err := c.Audit.SignedIn(r.Context(), key); !stands {
		return staff.Member{}, err
	}
	return member, nil
}

type signInPage struct {
	Next     string
	Possible bool
}

var ownPage = regexp.MustCompile(`^/console/[a-z][^\\]*$`)

func (c *console) signInView(r *request, next string) view {
	r.caller = staff.Member{}
	r.w.Header().Set("WWW-Authenticate", "Bearer")
	v := show("sign-in", "", "Sign in", signInPage{Next: next, Possible: c.server.Roster.HasPeople()})
	v.status = http.StatusUnauthorized
	return v
}

// askToSignIn leads back to a form that was sent too late, with what was typed in its address.
func (c *console) askToSignIn(r *request) view {
	if r.URL.Path == journalPath+".csv" {
		// A download leaves the page before it on the screen, and that would be the sign-in form.
		return c.signInView(r, journalPath+"?"+r.URL.RawQuery).saying(warn, "Nothing was downloaded. Sign in, and then press Download CSV.")
	} else if !r.posted() {
		return c.signInView(r, r.URL.RequestURI())
	}
	const lost = "Your sign-in had ended, so nothing was done. "
	body, _ := io.ReadAll(io.LimitReader(r.Body, api.MaxURLBytes)) // What did not arrive cannot be kept.
	form, err := url.ParseQuery(string(body))
	maps.Copy(r.values, form)
	if next := r.URL.EscapedPath() + "?" + r.values.Encode(); err == nil && len(next) < api.MaxURLBytes {
		return c.signInView(r, next).saying(warn, lost+"Sign in to get back to your form, then send it again.")
	}
	return c.signInView(r, r.URL.RequestURI()).saying(warn, lost+"Sign in, and fill in the form again.")
}

func (c *console) signIn(r *request) (view, error) {
	next := r.values.Get("next")
	if len(next) > api.MaxURLBytes || !ownPage.MatchString(next) {
		next = "/"
	}
	if !r.posted() {
		return goTo(next), nil // That page asks for a token if it needs one.
	}
	member, _ := c.server.Roster.Bearer(typed(r.values, "token"))
	if !api.May(member.Role, "GET /{$}") {
		return c.signInView(r, next).saying(bad, "That is neither a staff token nor the admin token."), nil
	}
	secret := rand.Text()
	signIn := audit.SignIn{Key: sessionKey(secret, member), Actor: member.Name, ExpiresAt: c.Now().Add(sessionLength)}
	if err := c.Audit.SignIn(r.Context(), signIn); err != nil {
		return view{}, err
	}
	setCookie(r, sessionCookie, secret+"."+base64.RawURLEncoding.EncodeToString([]byte(member.Name)), int(sessionLength.Seconds()))
	return goTo(next), nil
}

func (c *console) signOut(r *request) (view, error) {
	if _, key := c.claim(r.Request); key != "" && r.posted() {
		if err := c.Audit.SignOut(r.Context(), key); err != nil {
			return view{}, err
		}
		setCookie(r, sessionCookie, "", -1)
	}
	return goTo("/"), nil
}
