package web

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"

	"runexp/internal/sheet"
	. "runexp/internal/testenv"
)

func TestOnlyItsOwnPageIsAnswered(t *testing.T) {
	server := Must(Listen(0))(t)
	calls := 0
	site := Site{
		Calls: map[string]Call{"grade": func(context.Context, string, []byte) (any, error) {
			calls++
			return nil, nil
		}},
		Download: func(string) string { return "" },
	}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- server.Serve(ctx, site) }()
	own := server.listener.Addr().String()
	Has(t, server.Address(), "http://127.0.0.1:")
	status := func(method, path, host, origin string) int {
		request := Must(http.NewRequest(method, "http://"+own+path, strings.NewReader("{}")))(t)
		request.Host = host
		request.Header.Set("Origin", origin)
		response := Must(http.DefaultClient.Do(request))(t)
		Has(t, response.Header.Get("Content-Security-Policy"), "default-src 'none'")
		Check(t, response.Body.Close())
		return response.StatusCode
	}
	root := "/" + server.token
	grade := root + "/call/grade"
	Equal(t, "no token", status("GET", "/", own, ""), http.StatusForbidden)
	Equal(t, "another token", status("POST", "/x"+grade[2:], own, ""), http.StatusForbidden)
	Equal(t, "another host", status("POST", grade, "example.org", ""), http.StatusForbidden)
	Equal(t, "another origin", status("POST", grade, own, "http://example.org"), http.StatusForbidden)
	Equal(t, "a sandboxed page", status("POST", grade, own, "null"), http.StatusForbidden)
	Equal(t, "a call by a link", status("GET", grade, own, ""), http.StatusNotFound)
	Equal(t, "a file that was not exported", status("GET", root+"/download/web.go", own, ""), http.StatusNotFound)
	Equal(t, "calls so far", calls, 0)
	Equal(t, "the page", status("GET", root, own, ""), http.StatusOK)
	Equal(t, "its call", status("POST", grade, own, "http://"+own), http.StatusOK)
	Equal(t, "calls", calls, 1)
	cancel()
	Check(t, <-ended)
}

func TestAnUploadPastTheLimitIsRefusedUnread(t *testing.T) {
	request := httptest.NewRequest("POST", "/upload?name=big.csv", iotest.ErrReader(io.ErrUnexpectedEOF))
	request.ContentLength = sheet.MaxBytes + 1
	response := httptest.NewRecorder()
	Site{}.routes().ServeHTTP(response, request)
	Equal(t, "status", response.Code, http.StatusBadRequest)
	Has(t, response.Body.String(), "big.csv", "is larger than the limit of 512 MB")
}
