package console

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"ordersaga/internal/domain/validate"
)

// tone is the class that colours a notice, a pill or an event.
type tone string

const (
	good  tone = "good"
	bad   tone = "bad"
	warn  tone = "warn"
	undo  tone = "undo"
	plain tone = "plain"
)

// notice says what came of an action. It is in the past tense, so that it stays true while the page below it moves on.
type notice struct {
	Tone  tone
	Text  string
	Links []link
	// Unlisted counts the links that did not fit into the cookie.
	Unlisted int
	// Path is the page that it is meant for.
	Path string
}

type link struct{ Text, URL string }

// A notice reaches the next page in a cookie, so that it shows once and no link can put words there.
const (
	noticeCookie  = "ordersaga_notice"
	noticeSeconds = 60
	// maxNoticeBytes stays within a cookie's 4 KiB once it is encoded.
	maxNoticeBytes = 2900
	// refreshHeader marks the script's own requests, which must leave a notice to the page that a person opens.
	refreshHeader = "Console-Refresh"
)

func (n notice) leave(r *request, address string) {
	if n.Text == "" {
		return
	}
	n.Path, _, _ = strings.Cut(address, "?")
	data, _ := json.Marshal(n) // Texts always encode.
	for len(data) > maxNoticeBytes && n.Text != "" {
		if len(n.Links) > 0 {
			n.Links, n.Unlisted = n.Links[:len(n.Links)-1], n.Unlisted+1
		} else {
			n.Text = validate.Clean(n.Text, max(0, len(n.Text)/2-4))
		}
		data, _ = json.Marshal(n)
	}
	setCookie(r, noticeCookie, base64.RawURLEncoding.EncodeToString(data), noticeSeconds)
}

func takeNotice(r *request) (n notice) {
	cookie, err := r.Cookie(noticeCookie)
	if err != nil || r.Header.Get(refreshHeader) != "" {
		return n
	}
	data, err := base64.RawURLEncoding.DecodeString(cookie.Value)
	if err != nil || json.Unmarshal(data, &n) != nil || n.Path != r.URL.EscapedPath() {
		return notice{}
	}
	setCookie(r, noticeCookie, "", -1)
	n.Links = slices.DeleteFunc(n.Links, func(l link) bool { return !ownPage.MatchString(l.URL) })
	return n
}

func setCookie(r *request, name, value string, seconds int) {
	http.SetCookie(r.w, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: strings.HasPrefix(r.Header.Get("Origin"), "https:"), // TLS ends at a proxy, so only the browser knows.
	})
}
