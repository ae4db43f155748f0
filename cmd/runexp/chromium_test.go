package main

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	. "runexp/internal/testenv"
)

// This file drives Chromium, for the tests of the grading page.

// A chromium is one of its tabs.
type chromium struct{ ctx context.Context }

func openBrowser(t testing.TB, address string) *tab {
	program, err := exec.LookPath(cmp.Or(os.Getenv("RUNEXP_TEST_BROWSER"), "chromium"))
	if err != nil {
		t.Skip("needs Chromium: install it, or set RUNEXP_TEST_BROWSER")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, cancel := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(cancel)
	return (&tab{t: t, browser: chromium{ctx}}).another(address)
}

// another opens a tab in the same Chromium. An exception or a breach of the page's policy fails the test.
func (b *tab) another(address string) *tab {
	ctx, cancel := chromedp.NewContext(b.browser.(chromium).ctx)
	messages := chromedp.Console(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for m, err := range messages {
			if err == nil && (m.IsException() || m.Source == "security") {
				b.t.Error(m)
			}
		}
	}()
	b.t.Cleanup(func() {
		cancel()
		<-done
	})
	Check(b.t, chromedp.Do(ctx, chromedp.EmulateViewport(1280, 800), chromedp.Navigate(address)))
	opened := &tab{t: b.t, browser: chromium{ctx}}
	opened.refuseDownloads()
	return opened
}

// do has a deadline only so that a fault cannot hang the tests.
func (c chromium) do(steps ...chromedp.Action[chromedp.Void]) error {
	ctx, cancel := context.WithTimeout(c.ctx, 2*time.Minute)
	defer cancel()
	return chromedp.Do(ctx, steps...)
}

func (c chromium) evaluate(expression string) (json.RawMessage, error) {
	return chromedp.Run(c.ctx, chromedp.Evaluate[json.RawMessage](expression, chromedp.EvalAwaitPromise))
}

func (c chromium) press(keys string) error {
	return c.pressWith(keys, func(*input.DispatchKeyEventParams) {})
}

// pressAt types a letter of another keyboard, with the key at some place.
func (c chromium) pressAt(code, letter string) error {
	return c.pressWith(letter, func(event *input.DispatchKeyEventParams) { event.Code = code })
}

// repeat sends what a key sends when it is held.
func (c chromium) repeat(key string) error {
	return c.pressWith(key, func(event *input.DispatchKeyEventParams) { event.AutoRepeat = new(true) })
}

// pressWith sends a key's text with its keydown, as a keyboard does, so that a shortcut types nothing.
func (c chromium) pressWith(keys string, change func(*input.DispatchKeyEventParams)) error {
	return c.do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		for _, key := range keys {
			events := kb.Encode(key)
			down, up := events[0], events[len(events)-1]
			down.Text = events[1].Text
			for _, event := range []*input.DispatchKeyEventParams{down, up} {
				if event.Key == "Unidentified" {
					event.Key = string(key)
				}
				change(event)
				if _, err := cdp.Call(ctx, target, input.DispatchKeyEvent, *event); err != nil {
					return err
				}
			}
		}
		return nil
	}))
}

func (c chromium) click(x, y float64, count int) error {
	return c.do(chromedp.MouseClickXY(x, y, chromedp.ClickCount(count)))
}

func (c chromium) upload(path string) error {
	return c.do(chromedp.SetUploadFiles(chromedp.CSS("#picker"), []string{path}))
}

func (c chromium) reload() error { return c.do(chromedp.Reload()) }

func (c chromium) resize(width int64) error { return c.do(chromedp.EmulateViewport(width, 800)) }
