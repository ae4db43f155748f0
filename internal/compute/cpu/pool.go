package cpu

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// A pool shares loops among threads. Operations follow each other within
// microseconds, so an idle thread spins for a while before it sleeps.
type pool struct {
	workers []*worker
	current atomic.Pointer[loop]
	asleep  atomic.Int32
	wake    *sync.Cond
}

// A worker is one thread's scratch memory.
type worker struct {
	scratch []float32
	widened []float32 // see Device.rowsOf
	edge    [edgeSize]float32
}

type loop struct {
	n, grain   int64
	body       func(w *worker, lo, hi int) // nil stops the pool
	next, done atomic.Int64
}

const (
	spinsPerYield     = 1 << 12
	yieldsBeforeSleep = 1 << 8
)

func newPool(threads int) *pool {
	p := &pool{wake: sync.NewCond(new(sync.Mutex))}
	for range threads {
		p.workers = append(p.workers, new(worker))
	}
	for _, w := range p.workers[1:] {
		go p.serve(w)
	}
	return p
}

func (p *pool) close() { p.publish(new(loop)) }

// each calls body on ranges that cover 0 to n, at least grain long but for the
// last. The ranges vary from call to call, so results must not depend on them.
func (p *pool) each(n, grain int, body func(w *worker, lo, hi int)) {
	if n <= grain || len(p.workers) == 1 {
		body(p.workers[0], 0, n)
		return
	}
	l := &loop{n: int64(n), grain: int64(max(grain, 1)), body: body}
	p.publish(l)
	p.work(p.workers[0], l)
	for spins := 1; l.done.Load() < l.n; spins++ {
		if spins%spinsPerYield == 0 {
			runtime.Gosched()
		}
	}
}

func (p *pool) publish(l *loop) {
	p.current.Store(l)
	if p.asleep.Load() > 0 {
		p.wake.L.Lock()
		p.wake.Broadcast()
		p.wake.L.Unlock()
	}
}

// work takes long ranges first and short ones last, so the threads end together.
func (p *pool) work(w *worker, l *loop) {
	for lo := l.next.Load(); lo < l.n; lo = l.next.Load() {
		hi := min(l.n, lo+max(l.grain, (l.n-lo)/int64(2*len(p.workers))))
		if l.next.CompareAndSwap(lo, hi) {
			l.body(w, int(lo), int(hi))
			l.done.Add(hi - lo)
		}
	}
}

func (p *pool) serve(w *worker) {
	for l := p.await(nil); l.body != nil; l = p.await(l) {
		p.work(w, l)
	}
}

// await returns the first loop published after last.
func (p *pool) await(last *loop) *loop {
	for range yieldsBeforeSleep {
		for range spinsPerYield {
			if l := p.current.Load(); l != last {
				return l
			}
		}
		runtime.Gosched()
	}
	p.wake.L.Lock()
	defer p.wake.L.Unlock()
	p.asleep.Add(1)
	defer p.asleep.Add(-1)
	for p.current.Load() == last {
		p.wake.Wait()
	}
	return p.current.Load()
}

// take cuts the worker's scratch into slices of size n, each starting a cache line.
func (w *worker) take(n int, into ...*[]float32) {
	stride := roundUp(n, lineFloats)
	if len(w.scratch) < stride*len(into) {
		w.scratch = aligned(stride * len(into))
	}
	for i, s := range into {
		*s = w.scratch[i*stride:][:n]
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func roundUp(a, b int) int { return ceilDiv(a, b) * b }
