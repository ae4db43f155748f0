package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"runexp/experiments"
)

// A display shows progress as a bar on a terminal, and as plain lines in a log.
type display struct {
	mu      sync.Mutex
	out     io.Writer
	columns int // 0 if out is no terminal
	bar     *progressbar.ProgressBar
	task    string
	shown   time.Time
}

func newDisplay(out io.Writer) *display {
	d := &display{out: out}
	if f, ok := out.(*os.File); ok && os.Getenv("TERM") != "dumb" {
		d.columns, _, _ = term.GetSize(int(f.Fd()))
	}
	return d
}

func (d *display) note(text string) {
	d.clear()
	d.mu.Lock()
	defer d.mu.Unlock()
	_, _ = fmt.Fprintln(d.out, text)
}

func (d *display) clear() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.bar != nil {
		_ = d.bar.Clear()
		d.bar = nil
	}
}

func (d *display) download(name string, done, total int64) {
	d.show("downloading "+name, float64(done)/float64(max(total, done)), fmt.Sprintf("%.0f MB", float64(done)/1e6))
}

func (d *display) progress(task string, share float64, left time.Duration) {
	remark := "time unknown"
	if left >= 0 {
		remark = experiments.Roughly(left) + " left"
	}
	d.show(task, share, remark)
}

func (d *display) show(task string, share float64, remark string) {
	const steps, barWidth, frame = 1000, 16, 10
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.columns == 0 {
		// A new task gets a line soon, and a long one a line a minute.
		name, _ := cutNews(task)
		if since := time.Since(d.shown); since > time.Minute || name != d.task && since > 2*time.Second {
			_, _ = fmt.Fprintf(d.out, "%3.0f%%, %s: %s\n", 100*share, remark, task)
			d.task, d.shown = name, time.Now()
		}
		return
	}
	if d.bar == nil {
		d.bar = progressbar.NewOptions(steps,
			progressbar.OptionSetWriter(d.out),
			progressbar.OptionSetWidth(barWidth),
			progressbar.OptionSetPredictTime(false),
			progressbar.OptionShowDescriptionAtLineEnd(),
			progressbar.OptionThrottle(time.Second/10),
		)
	}
	d.bar.Describe(shorten(remark+": "+task, max(0, d.columns-barWidth-frame)))
	_ = d.bar.Set(min(int(share*steps), steps-1)) // a full bar would draw no more
}

// cutNews splits a task from what follows a semicolon: figures, such as the loss, that change as the task goes on.
func cutNews(task string) (name, news string) {
	at := strings.LastIndex(task, "; ")
	if at < 0 {
		return task, ""
	}
	return task[:at], task[at:]
}

// shorten cuts a line to a width. One with news loses its middle, so that the epoch and the news stay in sight.
func shorten(line string, width int) string {
	const leastStart = 12 // enough for the time left
	runes := []rune(line)
	if len(runes) <= width {
		return line
	}
	name, news := cutNews(line)
	if news == "" {
		return string(runes[:width])
	}
	_, epoch, _ := strings.Cut(name[max(0, strings.LastIndex(name, ", ")):], ",")
	end := []rune("…" + epoch + news)
	start := min(width, max(leastStart, width-len(end)))
	return string(slices.Concat(runes[:start], end[:min(len(end), width-start)]))
}
