// Kernels that pick, add, mask or rotate rows.

template <class T> __device__ inline void look_up(Act *x, const T *words, const float *positions, const float *segments,
                                                  const int *word, const int *position, const int *segment, int cols) {
  Spot s(cols);
  int row = blockIdx.x;
  Vec a = load(s.in(words, word[row]), s.n), b = {}, c = {};
  if (segments) b = load(s.in(segments, segment[row]), s.n);
  if (positions) c = load(s.in(positions, position[row]), s.n);
  EACH(i) a.at[i] = a.at[i] + b.at[i] + c.at[i];
  store(s.in(x, row), s.n, a);
}

KERNEL(embed)(Act *x, const float *words, const float *positions, const float *segments,
              const int *word, const int *position, const int *segment, int cols) {
  look_up(x, words, positions, segments, word, position, segment, cols);
}

KERNEL(embed_frozen)(Act *x, const Bf16 *words, const float *positions, const float *segments,
                     const int *word, const int *position, const int *segment, int cols) {
  look_up(x, words, positions, segments, word, position, segment, cols);
}

// sum_down adds term(i), for i from lo to hi, to *to. A block of 256 threads serves
// 32 columns: each of its 8 warps takes every eighth term.
template <class F> __device__ inline void sum_down(float *to, bool exists, int lo, int hi, F term) {
  __shared__ float part[8][32];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  float sum = 0;
  if (exists) {
#pragma unroll 4
    for (int i = lo + warp; i < hi; i += 8) sum += term(i);
  }
  part[warp][lane] = sum;
  __syncthreads();
  if (warp == 0 && exists) {
    for (int w = 1; w < 8; w++) sum += part[w][lane];
    *to += sum;
  }
}

// The host groups the tokens by their row of the table: group g is
// tokens[starts[g]] up to tokens[starts[g + 1]].
KERNEL(embed_grad)(float *table, const Act *dx, const int *row_of, const int *tokens, const int *starts, int cols) {
  int col = 32 * blockIdx.y + threadIdx.x % 32, lo = starts[blockIdx.x];
  sum_down(table + (long long)row_of[tokens[lo]] * cols + col, col < cols, lo, starts[blockIdx.x + 1],
           [&](int i) { return widen(dx[(long long)tokens[i] * cols + col]); });
}

// The Go types columnSum and sumList mirror these.
struct ColumnSum {
  float *to;
  const float *partial; // (bands, cols)
  int bands, cols;
};

struct SumList {
  ColumnSum at[128];
};

// add_bands finishes column sums, no two of which add to the same element. blockIdx.y is the sum.
KERNEL(add_bands)(SumList list) {
  ColumnSum s = list.at[blockIdx.y];
  int col = 32 * blockIdx.x + threadIdx.x % 32;
  sum_down(s.to + col, col < s.cols, 0, s.bands, [&](int i) { return s.partial[(long long)i * s.cols + col]; });
}

KERNEL(dropout)(Act *y, const Act *x, Mask mask, int cols) {
  Spot s(cols);
  Vec v = load(s.in(x, blockIdx.x), s.n);
  mask.apply(v, blockIdx.x, s.col);
  store(s.in(y, blockIdx.x), s.n, v);
}

KERNEL(add_residual)(Act *y, const Act *x, const Act *residual, Mask mask, int cols) {
  Spot s(cols);
  Vec v = load(s.in(x, blockIdx.x), s.n), r = {};
  if (residual) r = load(s.in(residual, blockIdx.x), s.n);
  mask.apply(v, blockIdx.x, s.col);
  store(s.in(y, blockIdx.x), s.n, plus(v, r));
}

KERNEL(pick)(Act *y, const Act *x, const int *picked, int cols) {
  Spot s(cols);
  store(s.in(y, blockIdx.x), s.n, load(s.in(x, picked[blockIdx.x]), s.n));
}

KERNEL(pick_grad)(Act *dx, const Act *dy, const int *picked, int cols) {
  Spot s(cols);
  Vec a = load(s.in(dx, picked[blockIdx.x]), s.n), b = load(s.in(dy, blockIdx.x), s.n);
  store(s.in(dx, picked[blockIdx.x]), s.n, plus(a, b));
}

KERNEL(mean)(Act *y, const Act *x, const int *starts, int cols) {
  Spot s(cols);
  int first = starts[blockIdx.x], end = starts[blockIdx.x + 1];
  Vec sum = {};
#pragma unroll 4
  for (int row = first; row < end; row++) sum = plus(sum, load(s.in(x, row), s.n));
  EACH(i) sum.at[i] /= end - first;
  store(s.in(y, blockIdx.x), s.n, sum);
}

KERNEL(mean_grad)(Act *dx, const Act *dy, const int *starts, const int *example_of, int cols) {
  Spot s(cols);
  int example = example_of[blockIdx.x], length = starts[example + 1] - starts[example];
  Vec v = load(s.in(dy, example), s.n);
  EACH(i) v.at[i] /= length;
  store(s.in(dx, blockIdx.x), s.n, v);
}

// A thread turns eight columns of a head's first half with those of its second. Its spot is among the first halves,
// laid end to end and each padded to `padded` columns. picked is null where the rows are tokens.
KERNEL(rotate)(Act *x, int stride, const float *angles, const int *positions, const int *picked, float sign, int half, int padded, int cols) {
  Spot s(cols);
  if (s.n <= 0) return;
  int col = s.col % padded, n = half - col, position = positions[picked ? picked[blockIdx.x] : blockIdx.x];
  Act *first = x + (long long)blockIdx.x * stride + s.col / padded * 2 * half + col;
  const float *angle = angles + (long long)position * 2 * half + col;
  Vec a = load(first, n), b = load(first + half, n), cosine = load(angle, n), sine = load(angle + half, n), turned_a, turned_b;
  EACH(i) {
    turned_a.at[i] = a.at[i] * cosine.at[i] - b.at[i] * (sign * sine.at[i]);
    turned_b.at[i] = b.at[i] * cosine.at[i] + a.at[i] * (sign * sine.at[i]);
  }
  store(first, n, turned_a);
  store(first + half, n, turned_b);
}
