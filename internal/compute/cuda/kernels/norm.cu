// Layer normalisation. Up to 2,048 columns, a block holds a whole row in its registers.

// A Form has the options of compute.Norm. The plain kernels have none, and pay nothing for them.
// The Go struct normForm mirrors this.
struct Form {
  int rms, before;
};

__device__ inline float dot(const Vec &a, const Vec &b) {
  float sum = 0;
  EACH(i) sum += a.at[i] * b.at[i];
  return sum;
}

__device__ inline float sum_of(const Vec &a) { return dot(a, Vec{{1, 1, 1, 1, 1, 1, 1, 1}}); }

// The Go struct norm mirrors this.
struct Norm {
  Act *y, *x, *residual;
  float *inv_std;
  const float *gain, *bias; // bias may be null
  const float *x_bias;      // of the layer that gave x, or null
  Mask mask;
  float eps;
  int rows, cols;

  // input returns a spot of s = dropout(x + x_bias) + residual.
  __device__ Vec input(const Spot &s, int row, Form form) const {
    Eight<Act> of_x = {}, of_residual = {};
    if (!form.before) of_x = fetch(s.in(x, row), s.n);
    if (residual) of_residual = fetch(s.in(residual, row), s.n);
    Vec shift = load_if_given(x_bias, s), v = of_x.values(), r = of_residual.values();
    EACH(i) v.at[i] += shift.at[i];
    mask.apply(v, row, s.col);
    EACH(i) v.at[i] += r.at[i];
    return v;
  }

  // output sets a spot of x and y, from those of the centred input, the gain and the bias.
  __device__ void output(const Spot &s, int row, Vec v, float inverse, const Vec &g, Vec b) const {
    EACH(i) {
      v.at[i] *= inverse;
      b.at[i] += v.at[i] * g.at[i];
    }
    store(s.in(x, row), s.n, v);
    store(s.in(y, row), s.n, b);
  }
};

__device__ inline Vec centred(Vec v, const Spot &s, float mean) {
  EACH(i) v.at[i] = i < s.n ? v.at[i] - mean : 0.0f;
  return v;
}

__device__ inline void normalise(const Norm &op, Form form) {
  Spot s(op.cols);
  int row = blockIdx.x;
  Vec g = load(op.gain + s.col, s.n), b = load_if_given(op.bias, s), v = op.input(s, row, form);
  v = centred(v, s, form.rms ? 0.0f : block_sum(sum_of(v)) / op.cols);
  float inverse = 1 / sqrtf(block_sum(dot(v, v)) / op.cols + op.eps);
  op.output(s, row, v, inverse, g, b);
  if (threadIdx.x == 0) op.inv_std[row] = inverse;
}

KERNEL(norm)(Norm op, Form) { normalise(op, Form{}); }
KERNEL(general_norm)(Norm op, Form form) { normalise(op, form); }

// A thread has several spots of a wider row, and reads them again for each pass, from the cache.
#define EACH_SPOT(s, cols) for (Spot s(cols); s.n > 0; s.col += 8 * blockDim.x, s.n -= 8 * blockDim.x)

KERNEL(wide_norm)(Norm op, Form form) {
  int row = blockIdx.x;
  float mean = 0, squares = 0;
  if (!form.rms) {
    EACH_SPOT(s, op.cols) mean += sum_of(op.input(s, row, form));
    mean = block_sum(mean) / op.cols;
  }
  EACH_SPOT(s, op.cols) {
    Vec v = centred(op.input(s, row, form), s, mean);
    squares += dot(v, v);
  }
  float inverse = 1 / sqrtf(block_sum(squares) / op.cols + op.eps);
  EACH_SPOT(s, op.cols) {
    op.output(s, row, centred(op.input(s, row, form), s, mean), inverse, load(op.gain + s.col, s.n), load_if_given(op.bias, s));
  }
  if (threadIdx.x == 0) op.inv_std[row] = inverse;
}

// In the backward pass y is the output's gradient dy. With g = gain·dy, ds = inv_std·(g − mean g − x̂·mean(g·x̂)).
// A block takes a band of rows. It leaves its partial sums for the gradients of the gain, the bias and x_bias, where it
// is given a place for them. The Go struct normGrad mirrors this.
struct NormGrad {
  Norm op;
  Act *dx;
  float *gain_sums, *bias_sums, *x_bias_sums;
  int band;

  // output sets a spot of the residual's gradient and of dx, and returns the latter.
  __device__ Vec output(const Spot &s, int row, Vec g, const Vec &hat, float inverse, float mean, float along, Form form) const {
    EACH(i) g.at[i] = inverse * (g.at[i] - mean - hat.at[i] * along);
    if (form.before) {
      store(s.in(op.residual, row), s.n, plus(g, load(s.in(op.residual, row), s.n)));
      return Vec{};
    }
    store(s.in(op.residual, row), s.n, g);
    op.mask.apply(g, row, s.col);
    store(s.in(dx, row), s.n, g);
    return g;
  }
};

__device__ inline void normalise_back(const NormGrad &back, Form form) {
  const Norm &op = back.op;
  Spot s(op.cols);
  Vec scale = load(op.gain + s.col, s.n), d_gain = {}, d_bias = {}, d_x_bias = {};
  int first = blockIdx.x * back.band;
  each_row(s, op.y, op.x, first, min(first + back.band, op.rows), [&](int row, Vec g, Vec hat) {
    float inverse = op.inv_std[row];
    EACH(i) {
      d_gain.at[i] += g.at[i] * hat.at[i];
      d_bias.at[i] += g.at[i];
      g.at[i] *= scale.at[i];
    }
    float mean = form.rms ? 0.0f : block_sum(sum_of(g)) / op.cols, along = block_sum(dot(g, hat)) / op.cols;
    d_x_bias = plus(d_x_bias, back.output(s, row, g, hat, inverse, mean, along, form));
  });
  if (back.gain_sums) store(s.in(back.gain_sums, blockIdx.x), s.n, d_gain);
  if (back.bias_sums) store(s.in(back.bias_sums, blockIdx.x), s.n, d_bias);
  if (back.x_bias_sums) store(s.in(back.x_bias_sums, blockIdx.x), s.n, d_x_bias);
}

KERNEL(norm_grad)(NormGrad back, Form) { normalise_back(back, Form{}); }
KERNEL(general_norm_grad)(NormGrad back, Form form) { normalise_back(back, form); }

// The partial sums grow in memory, where each element belongs to one thread.
KERNEL(wide_norm_grad)(NormGrad back, Form form) {
  const Norm &op = back.op;
  int first = blockIdx.x * back.band;
  for (int row = first; row < min(first + back.band, op.rows); row++) {
    float mean = 0, along = 0;
    EACH_SPOT(s, op.cols) {
      Vec g = times(load(s.in(op.y, row), s.n), load(op.gain + s.col, s.n));
      mean += sum_of(g);
      along += dot(g, load(s.in(op.x, row), s.n));
    }
    mean = form.rms ? 0.0f : block_sum(mean) / op.cols;
    along = block_sum(along) / op.cols;
    EACH_SPOT(s, op.cols) {
      auto add = [&](float *sums, const Vec &term) {
        if (sums) store(s.in(sums, blockIdx.x), s.n, row == first ? term : plus(term, load(s.in(sums, blockIdx.x), s.n)));
      };
      Vec dy = load(s.in(op.y, row), s.n), hat = load(s.in(op.x, row), s.n), g = times(dy, load(op.gain + s.col, s.n));
      add(back.gain_sums, times(dy, hat));
      add(back.bias_sums, dy);
      add(back.x_bias_sums, back.output(s, row, g, hat, op.inv_std[row], mean, along, form));
    }
  }
}
