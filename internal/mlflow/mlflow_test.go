package mlflow

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"path"
	"testing"
	"time"

	. "runexp/internal/testenv"
)

// Package experiments has the test against a real server. These are of what a real one cannot be made to do.

func start(t *testing.T, handler http.HandlerFunc) (l *Logger, warnings *[]error) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return logTo(server.URL)
}

func logTo(address string) (l *Logger, warnings *[]error) {
	warnings = new([]error)
	return Start(Options{
		Server:     address,
		Experiment: "mine",
		Lock:       func(context.Context, string) (func(bool), error) { return func(bool) {}, nil },
		Warn:       func(err error) { *warnings = append(*warnings, err) },
		Retry:      time.Millisecond,
	}), warnings
}

func curve(steps int) (points []Metric) {
	for i := range steps {
		points = append(points, Metric{Key: "loss", Step: i + 1})
	}
	return points
}

func TestABadServerIsNamedOnce(t *testing.T) {
	answer := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}
	}
	for want, handler := range map[string]http.HandlerFunc{
		"500 Internal Server Error": answer(500, "<html>"),
		"MLFLOW_TRACKING_TOKEN":     answer(401, ""),
		`"it is deleted"`:           answer(400, `{"message": "it is deleted"}`),
		"302 Found":                 answer(302, ""),
		"not MLflow's":              answer(200, "<html>"),
	} {
		l, warnings := start(t, handler)
		l.SetStatus(Run{ID: "a"}, Running, time.Now())
		l.SetStatus(Run{ID: "b"}, Running, time.Now())
		l.Close(time.Minute)
		Equal(t, "warnings", len(*warnings), 1)
		Fails(t, (*warnings)[0], want)
	}
}

func TestAServerThatNeverAnswersHoldsUpNothingAndCostsBoundedMemory(t *testing.T) {
	Slow(t)
	l, warnings := start(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	points := curve(maxPoints / 4)
	for range 7 {
		l.Extend(Run{ID: "a"}, points)
	}
	l.mu.Lock()
	Equal(t, "the queue is within its limit", l.points <= maxPoints, true)
	l.mu.Unlock()
	l.Close(time.Millisecond)
	Equal(t, "warnings", len(*warnings), 1)
	Fails(t, (*warnings)[0], "1ms after the end")
}

// The server stores the first batch, and its answer is lost.
func TestAfterAnOutageTheServerGetsEachStepOnce(t *testing.T) {
	var got []Metric
	ended := make(chan struct{})
	l, warnings := start(t, func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Metrics []Metric }
		_ = json.NewDecoder(r.Body).Decode(&request)
		got = append(got, request.Metrics...)
		if len(request.Metrics) == 1000 && len(got) == 1000 {
			w.WriteHeader(http.StatusBadGateway)
		}
		if path.Base(r.URL.Path) == "update" {
			close(ended)
		}
		_, _ = fmt.Fprintf(w, `{"runs": [{"data": {"metrics": [{"key": "loss", "step": %d}]}}]}`, len(got))
	})
	l.Extend(Run{ID: "a"}, append(curve(2500), Metric{Key: "loss", Step: 2501, Value: math.NaN()}))
	l.SetStatus(Run{ID: "a"}, Failed, time.Now())
	<-ended
	l.Close(time.Minute)
	Equal(t, "points", got, curve(2500))
	Equal(t, "warnings", len(*warnings), 1)
}

func TestCredentialsComeFromMLflowsVariables(t *testing.T) {
	header := func() string {
		return Must(newAPI("http://localhost").request(t.Context(), "", nil))(t).Header.Get("Authorization")
	}
	t.Setenv("MLFLOW_TRACKING_USERNAME", "a")
	t.Setenv("MLFLOW_TRACKING_PASSWORD", "")
	t.Setenv("MLFLOW_TRACKING_TOKEN", "")
	Equal(t, "with none", header(), "")
	t.Setenv("MLFLOW_TRACKING_TOKEN", "t")
	Equal(t, "with a token", header(), "Bearer t")
	t.Setenv("MLFLOW_TRACKING_PASSWORD", "b")
	Equal(t, "with a password too", header(), "Basic YTpi")
}
