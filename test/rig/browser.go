package rig

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"ordersaga/test/testenv"
)

// Browser is a headless Chromium on the shop's console. It is worked by keyboard, unless a test is about the pointer.
type Browser struct {
	shop  *Shop
	tab   context.Context
	width int64
}

// The widths of a laptop's window and of a phone.
const (
	Laptop = 1280
	Phone  = 390
)

// browserLife only ends a test that would hang.
const browserLife = 9 * time.Minute

// Browse starts a browser of a laptop's width. The test fails if a page throws, or breaks its content security policy.
func (s *Shop) Browse() *Browser {
	if os.Getenv("ORDERSAGA_TEST_BROWSER") != "1" {
		testenv.Missing(s, "the browser tests take a minute, so they run only with ORDERSAGA_TEST_BROWSER=1, which `make chaos` sets")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Tool(s, "chromium")), chromedp.NoSandbox,
		chromedp.WindowSize(Laptop, 900), chromedp.StartTimeout(time.Minute), chromedp.WSURLReadTimeout(time.Minute))
	life, end := context.WithTimeout(context.Background(), browserLife)
	allocator, quit := chromedp.NewExecAllocator(life, options...)
	tab, closeTab := chromedp.NewContext(allocator)
	var listening sync.WaitGroup
	s.Cleanup(func() { closeTab(); quit(); end(); listening.Wait() })
	messages := chromedp.Console(tab)
	listening.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.Type == chromedp.ConsoleException || strings.Contains(message.Text, "Content Security Policy") {
				s.Errorf("the browser says: %s", message.Text)
			}
		}
	})
	return &Browser{shop: s, tab: tab, width: Laptop}
}

// Resize gives the page another width.
func (b *Browser) Resize(width int64) *Browser {
	b.shop.Helper()
	b.width = width
	b.shop.Must(chromedp.Do(b.tab, chromedp.EmulateViewport(width, 900)))
	return b
}

// SignIn opens the console with a token, as whoever was there before has left.
func (b *Browser) SignIn(token string) {
	b.shop.Helper()
	b.Open("/console/orders")
	if b.Value(`!!document.querySelector("#menu")`) == "true" {
		b.Menu("Sign out")
	}
	b.Value(`document.querySelector("[name=token]").focus()`)
	b.Overtype(token)
	b.Submit()
}

// Menu presses an entry of the menu, which a phone must open first.
func (b *Browser) Menu(label string) {
	b.shop.Helper()
	if b.Value(`document.querySelector(".skip").focus()`); b.width == Phone {
		b.tabTo("Menu")
		b.Type(kb.Enter)
	}
	b.tabTo(label)
	b.Submit()
}

// Value is Eval for a page that has loaded.
func (b *Browser) Value(expression string) string {
	b.shop.Helper()
	value, err := b.Eval(expression)
	b.shop.Must(err)
	return value
}

// Await waits for an expression to have a value.
func (b *Browser) Await(expression, want string) {
	b.shop.Helper()
	b.shop.Until(expression, func() any {
		value, _ := b.Eval(`document.readyState == "complete" && ` + expression) // A page that is being left has no answer.
		return value
	}, want)
}

// Lacks fails the test if the page has one of the texts.
func (b *Browser) Lacks(texts ...string) {
	b.shop.Helper()
	shown := b.Value("document.body.innerText")
	for _, text := range texts {
		if strings.Contains(shown, text) {
			b.shop.Errorf("%q is on the page:\n%s", text, shown)
		}
	}
}

// overflow lists what reaches past the window, and the figures that are cut off.
const overflow = `[...document.querySelectorAll("main *, .bar *")].filter(e => e.checkVisibility() && !e.closest(".lead, .minor") &&
	(e.getBoundingClientRect().right > innerWidth || e.matches(".number, dd") && e.scrollWidth > e.clientWidth + 1)).map(e => e.outerHTML)`

// Fits fails the test if the page is wider than its window. With ORDERSAGA_TEST_SCREENSHOTS set to a folder, it saves a picture there.
func (b *Browser) Fits(name string) {
	b.shop.Helper()
	b.shop.Equal("what does not fit on "+name, b.Value(overflow+".slice(0, 1)"), "")
	if folder := os.Getenv("ORDERSAGA_TEST_SCREENSHOTS"); folder != "" {
		picture, err := chromedp.Run(b.tab, chromedp.FullScreenshot(100))
		b.shop.Must(err)
		b.shop.Must(os.WriteFile(filepath.Join(folder, fmt.Sprintf("%s-%d.png", name, b.width)), picture, 0o600))
	}
}

// Point moves the pointer over what a selector finds.
func (b *Browser) Point(selector string) {
	b.shop.Helper()
	var x, y float64
	corner := fmt.Sprintf(`(r => r.x + 2 + " " + (r.y + 2))(document.querySelector(%q).getBoundingClientRect())`, selector)
	_, err := fmt.Sscan(b.Value(corner), &x, &y)
	b.shop.Must(err)
	b.shop.Must(chromedp.Do(b.tab, chromedp.MouseEvent("mouseMoved", x, y)))
}

// Back presses the browser's Back button, and waits for the earlier page.
func (b *Browser) Back() {
	b.shop.Helper()
	b.leave(func(ctx context.Context, tab *chromedp.Target) error {
		history, err := cdp.Call(ctx, tab, page.GetNavigationHistory, cdp.Empty{})
		if err != nil {
			return err
		}
		earlier := page.NavigateToHistoryEntryParams{EntryID: history.Entries[history.CurrentIndex-1].ID}
		_, err = cdp.Call(ctx, tab, page.NavigateToHistoryEntry, earlier)
		return err
	})
}

// leave gives the browser a command that loads another page, and waits for that page.
//
// The command must not be a script. Chromium reports a script as failed when its page is left before the script's result has arrived.
func (b *Browser) leave(command func(context.Context, *chromedp.Target) error) {
	b.shop.Helper()
	b.Value(`(window.left = true, addEventListener("pagehide", () => delete window.left))`)
	b.shop.Must(chromedp.Do(b.tab, chromedp.Func(command)))
	b.Await("!window.left", "true")
}

// Open goes to a path of the shop's server.
func (b *Browser) Open(path string) { b.shop.Helper(); b.Visit(b.shop.Main.URL + path) }

// Visit goes to a URL.
func (b *Browser) Visit(address string) {
	b.shop.Helper()
	b.shop.Must(chromedp.Do(b.tab, chromedp.Navigate(address)))
}

// Eval returns the value of a JavaScript expression, as text.
func (b *Browser) Eval(expression string) (string, error) {
	return chromedp.Run(b.tab, chromedp.Evaluate[string]("String("+expression+")"))
}

// Shows waits for the page to have each of the texts.
func (b *Browser) Shows(texts ...string) {
	b.shop.Helper()
	for _, text := range texts {
		testenv.Eventually(b.shop, func() error {
			shown, err := b.Eval(`document.readyState == "complete" && document.body.innerText`)
			if err == nil && !strings.Contains(shown, text) {
				return fmt.Errorf("%q is not on the page:\n%s", text, shown)
			}
			return err
		})
	}
}

// Type sends keys to whatever has the focus.
func (b *Browser) Type(keys string) {
	b.shop.Helper()
	b.shop.Must(chromedp.Do(b.tab, chromedp.KeyEvent(keys)))
}

// namesOfFocus has what the focused control is called: its label, its name and its text.
const namesOfFocus = `(e => [e.ariaLabel, e.tagName != "BUTTON" && e.name, e.labels?.[0]?.innerText.trim(),
	e.matches("a, button") && e.firstChild?.textContent.trim()].join("\n"))(document.activeElement)`

// Reach presses Tab until the focus is on the control with a label, a name or a text. It begins where "Skip to the page" leads.
func (b *Browser) Reach(label string) {
	b.shop.Helper()
	b.Value(`document.activeElement.closest("main") || document.getElementById("main").focus()`)
	b.tabTo(label)
}

func (b *Browser) tabTo(label string) {
	b.shop.Helper()
	const mostControls = 200
	for range mostControls {
		if b.Type(kb.Tab); slices.Contains(strings.Split(b.Value(namesOfFocus), "\n"), label) {
			return
		}
	}
	b.shop.Fatalf("the Tab key never reaches %q on:\n%s", label, b.Value("document.body.innerText"))
}

// Press reaches a link or a button, presses Enter, and waits for the next page.
func (b *Browser) Press(label string) {
	b.shop.Helper()
	b.Reach(label)
	b.Submit()
}

// PressDistant is Press for a button that comes after more controls than a person would tab through. It moves the focus straight there.
func (b *Browser) PressDistant(label string) {
	b.shop.Helper()
	b.Shows(label)
	b.Value(fmt.Sprintf(`[...document.querySelectorAll("main button")].find(e => e.innerText == %q).focus()`, label))
	b.Submit()
}

var pdfPage = regexp.MustCompile(`/Type /Page\b`)

// Print returns the number of sheets that the page takes on paper. Like Fits, it can save the result.
func (b *Browser) Print(name string) int {
	b.shop.Helper()
	printed, err := chromedp.Run(b.tab, chromedp.PrintToPDF())
	if b.shop.Must(err); os.Getenv("ORDERSAGA_TEST_SCREENSHOTS") != "" {
		b.shop.Must(os.WriteFile(filepath.Join(os.Getenv("ORDERSAGA_TEST_SCREENSHOTS"), name+".pdf"), printed, 0o600))
	}
	return len(pdfPage.FindAll(printed, -1))
}

// Submit presses Enter, and waits for the next page.
//
// The key and its character go in one event, as from a keyboard. Type sends them apart, so after a link that goes back, the character
// could reach the earlier page and press the button that still has the focus there.
func (b *Browser) Submit() {
	b.shop.Helper()
	enter := *kb.Encode('\r')[0]
	enter.Text = kb.Enter
	b.leave(func(ctx context.Context, tab *chromedp.Target) error {
		_, err := cdp.Call(ctx, tab, input.DispatchKeyEvent, enter)
		return err
	})
}

// Tick reaches a checkbox or a group of radio buttons, and presses the space bar.
func (b *Browser) Tick(label string) {
	b.shop.Helper()
	b.Reach(label)
	b.Type(" ")
}

// Fill reaches a field, and replaces its text.
func (b *Browser) Fill(name, text string) {
	b.shop.Helper()
	b.Reach(name)
	b.Overtype(text)
}

// Overtype replaces the text of the field that has the focus, as a paste does: a key at a time is many times slower.
func (b *Browser) Overtype(text string) {
	b.shop.Helper()
	b.Value(fmt.Sprintf(`(document.activeElement.select(), document.execCommand("insertText", false, %q))`, text))
}
