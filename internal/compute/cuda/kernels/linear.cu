// What surrounds cuBLAS's products.

// activate replaces x with f(x), and sets slope to f′(x). f is a compute.Function, and the identity changes neither.
__device__ inline void activate(int f, float &value, float &slope) {
  const int GELU = 1, TANH = 2, TANH_GELU = 3, RELU = 4, SILU = 5;
  float x = value;
  if (f == GELU) {
    float phi = 0.5f + 0.5f * erff(0.70710678f * x);
    value = x * phi;
    slope = phi + 0.39894228f * x * expf(-0.5f * x * x);
  } else if (f == TANH) {
    value = tanhf(x);
    slope = 1 - value * value;
  } else if (f == TANH_GELU) {
    float t = tanhf(0.79788456f * x * (1 + 0.044715f * x * x)), phi = 0.5f + 0.5f * t;
    value = x * phi;
    slope = phi + 0.39894228f * x * (1 - t * t) * (1 + 0.134145f * x * x);
  } else if (f == RELU) {
    value = x <= 0 ? 0.0f : x; // a NaN stays
    slope = x <= 0 ? 0.0f : 1.0f;
  } else if (f == SILU) {
    float phi = 1 / (1 + expf(-x));
    value = x * phi;
    slope = phi + value * (1 - phi);
  }
}

// finish sets y = f(y + bias), and slope, if given, to f′. bias may be null.
template <class T> __device__ inline void finish(T *y, Act *slope, const float *bias, int f, int cols) {
  Spot s(cols);
  Vec v = load(s.in(y, blockIdx.x), s.n), d = load_if_given(bias, s);
  EACH(i) {
    v.at[i] += d.at[i];
    activate(f, v.at[i], d.at[i]);
  }
  store(s.in(y, blockIdx.x), s.n, v);
  if (slope) store(s.in(slope, blockIdx.x), s.n, d);
}

KERNEL(finish_act)(Act *y, Act *slope, const float *bias, int f, int cols) { finish(y, slope, bias, f, cols); }

KERNEL(finish_float)(float *y, Act *slope, const float *bias, int f, int cols) { finish(y, slope, bias, f, cols); }

// A row of x is a and then b, each of cols elements. gate sets y = f(a)·b.
KERNEL(gate)(Act *y, const Act *x, int f, int cols) {
  Spot s(cols);
  Vec a = load(s.in(x, 2 * blockIdx.x), s.n), b = load(s.in(x, 2 * blockIdx.x + 1), s.n), slope;
  EACH(i) activate(f, a.at[i], slope.at[i]);
  store(s.in(y, blockIdx.x), s.n, times(a, b));
}

// gate_grad replaces a and b with their gradients.
KERNEL(gate_grad)(const Act *dy, Act *x, int f, int cols) {
  Spot s(cols);
  Act *of_a = s.in(x, 2 * blockIdx.x), *of_b = of_a + cols;
  Vec a = load(of_a, s.n), b = load(of_b, s.n), d = load(s.in(dy, blockIdx.x), s.n), slope = {{1, 1, 1, 1, 1, 1, 1, 1}};
  EACH(i) activate(f, a.at[i], slope.at[i]);
  store(of_a, s.n, times(times(slope, b), d));
  store(of_b, s.n, times(a, d));
}

// In FP32, cuBLAS reads a float32 copy of frozen weights.
KERNEL(widen_weights)(float *to, const Bf16 *weights, int cols) {
  Spot s(cols);
  store(s.in(to, blockIdx.x), s.n, load(s.in(weights, blockIdx.x), s.n));
}

// A block multiplies a band of rows. It leaves their sums in partial, if that is given.
KERNEL(multiply)(Act *x, const Act *by, float *partial, int band, int rows, int cols) {
  Spot s(cols);
  Vec sum = {};
  int first = blockIdx.x * band;
  each_row(s, x, by, first, min(first + band, rows), [&](int row, Vec a, Vec b) {
    EACH(i) {
      a.at[i] *= b.at[i];
      sum.at[i] += a.at[i];
    }
    store(s.in(x, row), s.n, a);
  });
  if (partial) store(s.in(partial, blockIdx.x), s.n, sum);
}

KERNEL(sum_bands)(float *partial, const Act *x, int band, int rows, int cols) {
  Spot s(cols);
  Vec sum = {};
  int first = blockIdx.x * band;
#pragma unroll 4
  for (int row = first; row < min(first + band, rows); row++) {
    Vec v = load(s.in(x, row), s.n);
    EACH(i) sum.at[i] += v.at[i];
  }
  store(s.in(partial, blockIdx.x), s.n, sum);
}
