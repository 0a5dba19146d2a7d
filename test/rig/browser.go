package rig

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"ordersaga/internal/testenv"
)

// Browser is a headless Chromium on the shop's console. It is worked by keyboard only.
type Browser struct {
	shop *Shop
	tab  context.Context
}

// Browse starts a browser. The test fails if a page throws, or breaks its content security policy.
func (s *Shop) Browse() *Browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Tool(s, "chromium")), chromedp.NoSandbox,
		chromedp.WindowSize(1280, 900), chromedp.StartTimeout(time.Minute), chromedp.WSURLReadTimeout(time.Minute))
	life, end := context.WithTimeout(context.Background(), SettleWait)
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
	return &Browser{shop: s, tab: tab}
}

// Open goes to a path.
func (b *Browser) Open(path string) {
	b.shop.Helper()
	b.shop.Must(chromedp.Do(b.tab, chromedp.Navigate(b.shop.Main.URL+path)))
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
			page, err := b.Eval(`document.readyState == "complete" && document.body.innerText`)
			if err == nil && !strings.Contains(page, text) {
				return fmt.Errorf("%q is not on the page:\n%s", text, page)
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

// Reach presses Tab until the focus is on the control with a text or a name.
func (b *Browser) Reach(label string) {
	b.shop.Helper()
	const mostControls = 100
	for range mostControls {
		b.Type(kb.Tab)
		focused, err := b.Eval(`(e => e.tagName != "BUTTON" && e.name || e.innerText)(document.activeElement)`)
		if b.shop.Must(err); focused == label {
			return
		}
	}
	b.shop.Fatalf("the Tab key never reaches %q", label)
}

// Press reaches a control, and presses Enter.
func (b *Browser) Press(label string) {
	b.shop.Helper()
	b.Reach(label)
	b.Type(kb.Enter)
}

// Fill reaches a field, and replaces its text.
func (b *Browser) Fill(name, text string) {
	b.shop.Helper()
	b.Reach(name)
	b.Overtype(text)
}

// Overtype replaces the text of the field that has the focus.
func (b *Browser) Overtype(text string) {
	b.shop.Helper()
	_, err := b.Eval(`document.activeElement.select?.()`)
	b.shop.Must(err)
	b.Type(text)
}
