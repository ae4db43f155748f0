package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	. "runexp/internal/testenv"
)

// This file uses the grading page as a teacher does, with a browser's own key and mouse events.

type driver interface {
	// evaluate awaits a promise.
	evaluate(expression string) (json.RawMessage, error)
	press(keys string) error
	// click takes 2 for the second click of a double click.
	click(x, y float64, count int) error
	upload(path string) error
	reload() error
}

// A tab shows the page.
type tab struct {
	t       testing.TB
	browser driver
	lastKey time.Time
}

// pageTest starts a test of the page. Most of such a test is waiting, so they run side by side.
func pageTest(t *testing.T) {
	Slow(t)
	t.Parallel()
}

func (b *tab) check(what string, err error) {
	b.t.Helper()
	if err != nil {
		shown, _ := b.browser.evaluate("document.body.innerText") // it may fail too
		b.t.Fatalf("%s: %v\nThe page says:\n%s", what, err, strings.ReplaceAll(string(shown), `\n`, "\n"))
	}
}

func evaluate[T any](b *tab, expression string) (value T) {
	b.t.Helper()
	raw, err := b.browser.evaluate(expression)
	b.check(expression, err)
	b.check(expression, json.Unmarshal(raw, &value))
	return value
}

func (b *tab) text(selector string) string {
	b.t.Helper()
	return evaluate[string](b, fmt.Sprintf("document.querySelector(%q)?.innerText ?? ''", selector))
}

// texts returns the text of each element that a selector finds, with its white space as it was written.
func (b *tab) texts(selector string) []string {
	b.t.Helper()
	return evaluate[[]string](b, fmt.Sprintf("[...document.querySelectorAll(%q)].map((e) => e.textContent)", selector))
}

func (b *tab) value(selector string) string {
	b.t.Helper()
	return evaluate[string](b, fmt.Sprintf("document.querySelector(%q).value", selector))
}

// until has a deadline only so that a fault cannot hang the tests.
func (b *tab) until(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); !evaluate[bool](b, "Boolean("+condition+")"); {
		if time.Now().After(deadline) {
			b.check(condition, os.ErrDeadlineExceeded)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func (b *tab) awaitText(text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.body.innerText.includes(%q)", text))
}

func (b *tab) awaitScreen(name string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.querySelector('[aria-busy=false] [data-ready=%s]')", name))
}

// awaitStatus waits for a condition on the status that the page has, which it calls status, and for the screen to
// show that.
func (b *tab) awaitStatus(condition string) {
	b.t.Helper()
	evaluate[bool](b, "import('./state.js').then(({ state }) => Boolean(window.state = state))")
	const isShown = "!state.busy && state.revision >= state.status.revision"
	b.until(fmt.Sprintf("((status) => %s)(state.status) && %s", condition, isShown))
}

// look waits as a teacher does who reads the screen before the next key or click.
func (b *tab) look() {
	b.t.Helper()
	time.Sleep(time.Until(b.lastKey.Add(450 * time.Millisecond)))
	b.until("document.querySelector('[aria-busy=false] [data-ready]') && !document.querySelector('[data-seen=false]')")
}

// middleOf waits for a control that is enabled and that nothing covers.
func (b *tab) middleOf(selector string) (x, y float64) {
	b.t.Helper()
	middle := fmt.Sprintf(`(() => {
		const control = document.querySelector(%q);
		control?.scrollIntoView({ block: "nearest" });
		const box = control?.getClientRects()[0];
		const middle = box && [box.x + box.width / 2, box.y + box.height / 2];
		return middle && !control.disabled && control.contains(document.elementFromPoint(...middle)) && middle;
	})()`, selector)
	b.until(middle)
	point := evaluate[[2]float64](b, middle)
	return point[0], point[1]
}

func (b *tab) click(selector string) {
	b.t.Helper()
	b.look()
	x, y := b.middleOf(selector)
	b.check(selector, b.browser.click(x, y, 1))
}

// choose takes an option of a list, whose menu is the system's and gets no events.
func (b *tab) choose(selector, value string) {
	b.t.Helper()
	b.look()
	evaluate[bool](b, fmt.Sprintf(
		"Object.assign(document.querySelector(%q), { value: %q }).dispatchEvent(new Event('change'))", selector, value))
}

// fill replaces a field's text.
func (b *tab) fill(selector, text string) {
	b.t.Helper()
	b.click(selector)
	evaluate[bool](b, "(document.activeElement.select(), true)")
	b.press(text)
}

// checkKeeps gives a control the focus. After the change, that very element must still have it.
func (b *tab) checkKeeps(selector string, change func()) {
	b.t.Helper()
	const focus = "((window.kept = document.querySelector(%q))?.focus(), document.activeElement === kept)"
	b.until(fmt.Sprintf(focus, selector))
	change()
	Equal(b.t, selector+" keeps the focus", evaluate[bool](b, "document.activeElement === kept"), true)
}

func (b *tab) visit(screen string) {
	b.t.Helper()
	b.click(fmt.Sprintf(`nav a[href="#%s"]`, screen))
	b.awaitScreen(screen)
}

func (b *tab) upload(path string) {
	b.t.Helper()
	b.awaitScreen("start")
	b.check("upload", b.browser.upload(path))
}

func (b *tab) reload() {
	b.t.Helper()
	b.check("reload", b.browser.reload())
	b.refuseDownloads()
	b.look()
}

// refuseDownloads keeps exports out of the user's own folder.
func (b *tab) refuseDownloads() {
	b.t.Helper()
	evaluate[bool](b, "Boolean(HTMLAnchorElement.prototype.click = () => {})")
}

// download presses a button of Export, and returns the file's text.
func (b *tab) download(selector string) string {
	b.t.Helper()
	b.click(selector)
	b.until("document.querySelector('[aria-busy=false] a[download]')")
	return evaluate[string](b, "fetch(document.querySelector('a[download]').href).then((response) => response.text())")
}

// press types at once.
func (b *tab) press(keys string) {
	b.t.Helper()
	b.check(keys, b.browser.press(keys))
	b.lastKey = time.Now()
}

// enter types after a look, and waits for what that sets off.
func (b *tab) enter(keys string) {
	b.t.Helper()
	b.look()
	b.press(keys)
	b.until("document.querySelector('[aria-busy=false] [data-ready]')")
}

// advance types after a look, and waits for another answer, or for none.
func (b *tab) advance(keys string) {
	b.t.Helper()
	const shown = "document.querySelector('[data-key]')?.dataset.key"
	b.look()
	before := evaluate[string](b, shown)
	b.enter(keys)
	if b.text("#alert") == "" && strings.Contains(b.text("footer"), "The suggestion has just changed") {
		b.enter(kb.Enter)
	}
	b.until(fmt.Sprintf("%s !== %q", shown, before))
}

// score types one, gives it, and waits for another answer.
func (b *tab) score(typed string) {
	b.t.Helper()
	b.advance(typed + kb.Enter)
}

// checkAccessible runs axe-core in Chromium, at a desktop's and a tablet's width, in light and dark.
func (b *tab) checkAccessible() {
	b.t.Helper()
	c, isChromium := b.browser.(chromium)
	axe := os.Getenv("RUNEXP_TEST_AXE")
	if axe == "" || !isChromium {
		b.t.Log("accessibility is not checked: that needs Chromium, and the path of axe.min.js in RUNEXP_TEST_AXE")
		return
	}
	if !evaluate[bool](b, "'axe' in window") {
		evaluate[bool](b, Read(b.t, axe)+";true")
	}
	const violations = `axe.run().then((result) => result.violations.map((v) =>
		v.impact + " " + v.id + ": " + v.nodes.map((node) => node.html).join(" ")).join("\n"))`
	b.until("document.querySelector('[aria-busy=false] [data-ready]')")
	for _, look := range []struct {
		width  int64
		scheme string
	}{{768, "dark"}, {1280, "light"}} {
		b.check("resizing", c.resize(look.width))
		evaluate[string](b, fmt.Sprintf("document.documentElement.style.colorScheme = %q", look.scheme))
		where := fmt.Sprintf("%s at %v", strings.TrimSpace(b.text("h1")), look)
		Equal(b.t, where, evaluate[string](b, violations), "")
		Equal(b.t, where+" fits", evaluate[bool](b, "document.documentElement.scrollWidth <= innerWidth"), true)
	}
}
