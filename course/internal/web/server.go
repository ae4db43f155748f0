// Package web serves the grading page on this machine, and turns its calls into a class's methods. It decides nothing
// about grades itself.
package web

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"runexp/course/internal/class"
	"runexp/internal/advice"
	"runexp/internal/atomicfile"
	"runexp/internal/sheet"
)

//go:embed page
var page embed.FS

// maxCall is the most bytes in a call's arguments.
const maxCall = 16 << 20

// policy lets the page load nothing but its own files, and lets no text become markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// A Call takes its arguments as JSON, and returns what becomes JSON. The quiz is the one that the page shows.
type Call func(ctx context.Context, quiz string, arguments []byte) (any, error)

// A Site is what the page can do.
type Site struct {
	Calls map[string]Call
	// Upload keeps a file, and returns what the page needs to open it.
	Upload func(name string, content io.Reader) (any, error)
	// Download returns the path of a file that the page may have, or "".
	Download func(name string) string
}

// A Server listens on loopback.
type Server struct {
	listener net.Listener
	token    string
}

// Listen takes any free port for 0.
func Listen(port int) (*Server, error) {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return nil, err
	}
	return &Server{listener: listener, token: rand.Text()}, nil
}

// Address has the token, without which nothing is served.
func (s *Server) Address() string { return fmt.Sprintf("http://%s/%s/", s.listener.Addr(), s.token) }

// Close is for a server that will not Serve.
func (s *Server) Close() error { return s.listener.Close() }

// Serve returns once the context has ended, and the calls that were going have.
func (s *Server) Serve(ctx context.Context, site Site) error {
	server := &http.Server{
		Handler:           s.guard(site.routes()),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	_ = server.Shutdown(grace) // a browser may keep a connection that it never uses
	return server.Close()
}

// guard refuses what another site's page could ask for: by a name of its own for this machine, which Host shows, or
// by a request across origins.
func (s *Server) guard(next http.Handler) http.Handler {
	_, port, _ := net.SplitHostPort(s.listener.Addr().String())
	next = http.StripPrefix("/"+s.token, next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		token, _, hasSlash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		origin := r.Header.Get("Origin")
		switch {
		case r.Host != "127.0.0.1:"+port && r.Host != "localhost:"+port, origin != "" && origin != "http://"+r.Host:
			http.Error(w, "runexp answers only its own page.", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) != 1:
			http.Error(w, "Open the address that runexp printed. It is new at each start.", http.StatusForbidden)
		case !hasSlash:
			http.Redirect(w, r, "/"+s.token+"/", http.StatusFound)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (site Site) routes() http.Handler {
	files, _ := fs.Sub(page, "page") // the name is valid
	static := http.FileServerFS(files)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".js") { // Windows' registry may give another type, which browsers refuse
			w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
		}
		static.ServeHTTP(w, r)
	})
	recent := new(recentCalls)
	mux.HandleFunc("POST /call/{name}", func(w http.ResponseWriter, r *http.Request) { site.call(w, r, recent) })
	mux.HandleFunc("POST /upload", site.upload)
	mux.HandleFunc("GET /download/{name}", site.download)
	return mux
}

func (site Site) call(w http.ResponseWriter, r *http.Request, recent *recentCalls) {
	call := site.Calls[r.PathValue("name")]
	if call == nil {
		http.NotFound(w, r)
		return
	}
	arguments, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxCall))
	if err != nil {
		reply(w, nil, err)
		return
	}
	run := func(ctx context.Context) (any, error) { return call(ctx, r.Header.Get("Runexp-Quiz"), arguments) }
	result, err := recent.once(r.Context(), r.Header.Get("Runexp-Call"), run)
	reply(w, result, err)
}

func (site Site) upload(w http.ResponseWriter, r *http.Request) {
	name := r.URL.Query().Get("name")
	if r.ContentLength > sheet.MaxBytes {
		reply(w, nil, advice.Errorf("%s is larger than the limit of %d MB", advice.File(name), sheet.MaxBytes>>20))
		return
	}
	result, err := site.Upload(name, http.MaxBytesReader(w, r.Body, sheet.MaxBytes))
	reply(w, result, err)
}

func (site Site) download(w http.ResponseWriter, r *http.Request) {
	path := site.Download(r.PathValue("name"))
	if path == "" {
		http.NotFound(w, r)
		return
	}
	name := map[string]string{"filename": filepath.Base(path)}
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", name))
	w.Header().Set("Content-Type", "application/octet-stream")
	http.ServeFile(w, r, path)
}

func reply(w http.ResponseWriter, result any, err error) {
	status := http.StatusOK
	switch {
	case errors.Is(err, class.ErrConflict):
		status = http.StatusConflict
	case errors.Is(err, atomicfile.ErrWrite):
		status = http.StatusInsufficientStorage
	case err != nil:
		status = http.StatusBadRequest
	}
	if err != nil {
		result = failureOf(err)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(result) // the page has gone
}
