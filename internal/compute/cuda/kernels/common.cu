// What all kernels share. Act is an activation's element. No kernel uses an
// atomic, so every sum has a fixed order. The host defines BF16 and KERNEL.

struct Bf16 {
  unsigned short bits;
};

__device__ inline float widen(float x) { return x; }
__device__ inline float widen(Bf16 x) { return __uint_as_float((unsigned)x.bits << 16); }
__device__ inline void put(float &to, float x) { to = x; }

// A Pair is two neighbouring elements. Two bfloat16 stay in one register, so that a load need not be waited for
// until its values are used.
template <class T> struct Pair;

template <> struct alignas(8) Pair<float> {
  float low, high;
  __device__ float first() const { return low; }
  __device__ float second() const { return high; }
  __device__ static Pair of(float first, float second) { return {first, second}; }
};

template <> struct Pair<Bf16> {
  unsigned bits;
  __device__ float first() const { return __uint_as_float(bits << 16); }
  __device__ float second() const { return __uint_as_float(bits & 0xffff0000u); }
#if BF16
  __device__ static Pair of(float first, float second) { return {round_two(first, second)}; }
#else
  // Only frozen weights are bfloat16 here. They are never written, so these values need no rounding.
  __device__ static Pair of(float first, float second) { return {__float_as_uint(first) >> 16 | __float_as_uint(second)}; }
#endif
};

#if BF16
typedef Bf16 Act;
__device__ inline void put(Bf16 &to, float x) { to.bits = round_bf16(x); }
#else
typedef float Act;
#endif

// A thread moves eight elements at a time. A Vec has their values, and an Eight has them as they lie in memory.
struct Vec {
  float at[8];
};

template <class T> struct alignas(16) Eight {
  Pair<T> pairs[4];

  __device__ static Eight of(const Vec &v) {
    Eight e;
#pragma unroll
    for (int i = 0; i < 4; i++) e.pairs[i] = Pair<T>::of(v.at[2 * i], v.at[2 * i + 1]);
    return e;
  }

  __device__ Vec values() const {
    Vec v;
#pragma unroll
    for (int i = 0; i < 4; i++) {
      v.at[2 * i] = pairs[i].first();
      v.at[2 * i + 1] = pairs[i].second();
    }
    return v;
  }
};

// fetch, load and store make 16-byte accesses where those are aligned. n is the number of elements that exist;
// the others read as 0.
template <class T> __device__ inline bool whole(const T *p, int n) { return n >= 8 && (unsigned long long)p % 16 == 0; }

template <class T> __device__ inline Eight<T> fetch(const T *p, int n) {
  if (whole(p, n)) return *(const Eight<T> *)p;
  Vec v;
#pragma unroll
  for (int i = 0; i < 8; i++) v.at[i] = i < n ? widen(p[i]) : 0.0f;
  return Eight<T>::of(v);
}

template <class T> __device__ inline Vec load(const T *p, int n) { return fetch(p, n).values(); }

template <class T> __device__ inline void store(T *p, int n, const Vec &v) {
  if (whole(p, n)) {
    *(Eight<T> *)p = Eight<T>::of(v);
    return;
  }
#pragma unroll
  for (int i = 0; i < 8; i++)
    if (i < n) put(p[i], v.at[i]);
}

#define EACH(i) _Pragma("unroll") for (int i = 0; i < 8; i++)

__device__ inline Vec plus(Vec a, const Vec &b) {
  EACH(i) a.at[i] += b.at[i];
  return a;
}

__device__ inline Vec times(Vec a, const Vec &b) {
  EACH(i) a.at[i] *= b.at[i];
  return a;
}

// A Spot is a thread's eight columns of a row. blockIdx.x is the row, or a band of rows.
struct Spot {
  int col, n, cols;
  __device__ Spot(int cols) : col(8 * (blockIdx.y * blockDim.x + threadIdx.x)), n(cols - col), cols(cols) {}
  template <class T> __device__ T *in(T *matrix, int row) const { return matrix + (long long)row * cols + col; }
};

// load_if_given returns a spot of a vector, or zeros if that is null.
__device__ inline Vec load_if_given(const float *vector, const Spot &s) { return vector ? load(vector + s.col, s.n) : Vec{}; }

// each_row calls f(row, the spot's values in a, those in b) for the rows from first up to end. The next row is
// on its way while f works, so f may change only its own row.
template <class F> __device__ inline void each_row(const Spot &s, const Act *a, const Act *b, int first, int end, F f) {
  Eight<Act> next_a = fetch(s.in(a, first), s.n), next_b = fetch(s.in(b, first), s.n);
  for (int row = first; row < end; row++) {
    Vec of_a = next_a.values(), of_b = next_b.values();
    if (row + 1 < end) {
      next_a = fetch(s.in(a, row + 1), s.n);
      next_b = fetch(s.in(b, row + 1), s.n);
    }
    f(row, of_a, of_b);
  }
}

const unsigned ALL_LANES = 0xffffffffu;

// block_sum gives every thread the sum over a block of whole warps.
__device__ inline float block_sum(float x) {
  __shared__ float of_warp[32];
  for (int apart = 16; apart > 0; apart /= 2) x += __shfl_xor_sync(ALL_LANES, x, apart);
  __syncthreads(); // an earlier sum may still be being read
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = x;
  __syncthreads();
  x = 0;
  for (unsigned w = 0; w < blockDim.x / 32; w++) x += of_warp[w];
  return x;
}

// A Mask is compute.Dropout, with the batch's keys. The Go struct mask mirrors it.
struct Mask {
  const unsigned *keys;
  const int *starts;
  const int *example_of; // null where the rows are examples
  unsigned site, threshold;
  float scale;

  static const unsigned GOLDEN = 0x9e3779b9u;

  __device__ static unsigned mix(unsigned x) {
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
  }
  __device__ unsigned key(int example, int row) const { return mix(mix(keys[example] + site * GOLDEN) + row * GOLDEN); }
  __device__ float factor(unsigned key, int col) const { return mix(key + col * GOLDEN) >> 8 >= threshold ? scale : 0.0f; }

  __device__ void apply(Vec &v, int row, int col) const {
    if (threshold == 0) return;
    unsigned k = example_of ? key(example_of[row], row - starts[example_of[row]]) : key(row, 0);
    EACH(i) v.at[i] *= factor(k, col + i);
  }
};
