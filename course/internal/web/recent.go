package web

import (
	"context"
	"slices"
	"sync"
)

// recentCalls lets the page send a change again when its reply was lost. The change is made once, and each sending gets
// the same reply.
type recentCalls struct {
	mutex sync.Mutex
	calls []recentCall
}

type recentCall struct {
	id    string
	reply func() (any, error)
}

// once takes "" as the id of a call that changes nothing.
func (r *recentCalls) once(ctx context.Context, id string, run func(context.Context) (any, error)) (any, error) {
	const most = 256
	if id == "" {
		return run(ctx)
	}
	r.mutex.Lock()
	i := slices.IndexFunc(r.calls, func(c recentCall) bool { return c.id == id })
	if i < 0 {
		// It must not end with the connection, which is what may be lost.
		reply := sync.OnceValues(func() (any, error) { return run(context.WithoutCancel(ctx)) })
		r.calls = append(r.calls[max(len(r.calls)-most, 0):], recentCall{id, reply})
		i = len(r.calls) - 1
	}
	reply := r.calls[i].reply
	r.mutex.Unlock()
	return reply()
}
