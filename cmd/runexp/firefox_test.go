package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "runexp/internal/testenv"
)

// This file drives Firefox, through its own protocol, Marionette.

type firefox struct {
	connection net.Conn
	replies    *bufio.Reader
}

func openFirefox(t *testing.T, address string) *tab {
	program, err := exec.LookPath("firefox-esr")
	if err != nil {
		t.Skip("needs Debian's firefox-esr")
	}
	profile := t.TempDir()
	Write(t, filepath.Join(profile, "user.js"), `user_pref("marionette.port", 0);`)
	process := exec.Command(program, "--headless", "--marionette", "--no-remote", "--profile", profile)
	process.Env = append(os.Environ(), "HOME="+profile)
	Check(t, process.Start())
	var f firefox
	t.Cleanup(func() {
		if f.connection == nil || f.send("Marionette:Quit", struct{}{}, nil) != nil {
			_ = process.Process.Kill() // it may have ended
		}
		_ = process.Wait()
	})
	eventually(t, "Firefox", func() bool {
		port, _ := os.ReadFile(filepath.Join(profile, "MarionetteActivePort")) // it comes once Firefox listens
		if len(port) > 0 {
			f.connection, _ = net.Dial("tcp", "127.0.0.1:"+strings.TrimSpace(string(port)))
		}
		return f.connection != nil
	})
	f.replies = bufio.NewReader(f.connection)
	Must(f.read())(t) // its greeting
	Check(t, f.send("WebDriver:NewSession", struct{}{}, nil))
	Check(t, f.send("WebDriver:SetWindowRect", object{"width": 1280, "height": 900}, nil))
	Check(t, f.send("WebDriver:Navigate", object{"url": address}, nil))
	b := &tab{t: t, browser: f}
	b.refuseDownloads()
	return b
}

type object = map[string]any

// read returns a message, which comes after its length and a colon.
func (f firefox) read() ([]byte, error) {
	var length int
	if _, err := fmt.Fscanf(f.replies, "%d:", &length); err != nil {
		return nil, err
	}
	message := make([]byte, length)
	_, err := io.ReadFull(f.replies, message)
	return message, err
}

// send reads the reply's value into out, unless that is nil.
func (f firefox) send(command string, arguments, out any) error {
	request, err := json.Marshal([]any{0, 1, command, arguments})
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(f.connection, "%d:%s", len(request), request); err != nil {
		return err
	}
	message, err := f.read()
	if err != nil {
		return err
	}
	var failure struct{ Message string }
	result := struct{ Value any }{out}
	if err := json.Unmarshal(message, &[]any{new(int), new(int), &failure, &result}); err != nil {
		return err
	}
	if failure.Message != "" {
		return fmt.Errorf("%s: %s", command, failure.Message)
	}
	return nil
}

func (f firefox) evaluate(expression string) (json.RawMessage, error) {
	value := json.RawMessage("null")
	err := f.send("WebDriver:ExecuteScript", object{"script": "return " + expression}, &value)
	return value, err
}

func (f firefox) perform(device string, actions ...object) error {
	source := object{"type": device, "id": device, "actions": actions}
	return f.send("WebDriver:PerformActions", object{"actions": []object{source}}, nil)
}

func (f firefox) press(keys string) error {
	var actions []object
	for _, key := range strings.NewReplacer("\r", "\ue006", "\t", "\ue004").Replace(keys) {
		for _, event := range []string{"keyDown", "keyUp"} {
			actions = append(actions, object{"type": event, "value": string(key)})
		}
	}
	return f.perform("key", actions...)
}

func (f firefox) click(x, y float64, _ int) error {
	return f.perform("pointer", object{"type": "pointerMove", "x": int(x), "y": int(y)},
		object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0})
}

func (f firefox) upload(path string) error {
	var picker map[string]string
	err := f.send("WebDriver:FindElement", object{"using": "css selector", "value": "#picker"}, &picker)
	for _, id := range picker {
		err = f.send("WebDriver:ElementSendKeys", object{"id": id, "text": path}, nil)
	}
	return err
}

func (f firefox) reload() error { return f.send("WebDriver:Refresh", struct{}{}, nil) }
