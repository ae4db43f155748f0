// Products of small tiles in shared memory, for attention. A block is two warps
// and a tile 32 rows; each warp computes 16 rows of a result.

const int TILE = 32, HEAD = 64;
const int PAD = 16 / sizeof(Act); // keeps rows in different banks, and 16-byte aligned

template <int COLS> struct alignas(16) Tile {
  Act at[TILE][COLS + PAD];
};

// A Frag is a warp's 16 × COLS result, spread over its lanes as mma leaves it.
template <int COLS> struct Frag {
  float at[COLS / 8][4];
};

// A lane has elements of two rows of the tile.
__device__ inline int lane_row(int half) { return threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4 + 8 * half; }

// both calls f(a's element, b's, which of the lane's rows, column).
template <int COLS, class F> __device__ inline void both(Frag<COLS> &a, Frag<COLS> &b, F f) {
#pragma unroll
  for (int n = 0; n < COLS / 8; n++) {
#pragma unroll
    for (int i = 0; i < 4; i++) f(a.at[n][i], b.at[n][i], i / 2, 8 * n + threadIdx.x % 4 * 2 + i % 2);
  }
}

template <int COLS, class F> __device__ inline void each(Frag<COLS> &c, F f) {
  both(c, c, [&](float &x, float &, int half, int col) { f(x, half, col); });
}

// Four lanes share a row.
__device__ inline float quad_sum(float x) {
  x += __shfl_xor_sync(ALL_LANES, x, 1);
  return x + __shfl_xor_sync(ALL_LANES, x, 2);
}

__device__ inline float quad_max(float x) {
  x = fmaxf(x, __shfl_xor_sync(ALL_LANES, x, 1));
  return fmaxf(x, __shfl_xor_sync(ALL_LANES, x, 2));
}

// deposit puts a warp's result in its own rows of a tile.
template <int COLS> __device__ inline void deposit(Tile<COLS> &tile, const Frag<COLS> &c) {
#pragma unroll
  for (int n = 0; n < COLS / 8; n++) {
#pragma unroll
    for (int half = 0; half < 2; half++) {
      Act *to = &tile.at[lane_row(half)][8 * n + threadIdx.x % 4 * 2];
      *(Pair<Act> *)to = Pair<Act>::of(c.at[n][2 * half], c.at[n][2 * half + 1]);
    }
  }
}

// add_scores adds a·bᵀ to c, and mix adds p·b. In float32, p goes through the warp's own rows of scratch.
#if BF16

__device__ inline float exponential(float x) { return quick_exp2(1.44269504f * x); }

__device__ inline void add_scores(Frag<TILE> &c, const Tile<HEAD> &a, const Tile<HEAD> &b) {
  int lane = threadIdx.x % 32;
#pragma unroll
  for (int k = 0; k < HEAD; k += 16) {
    unsigned left[4], right[4];
    load_blocks<false>(left, &a.at[threadIdx.x / 32 * 16 + lane % 16][k + lane / 16 * 8]);
#pragma unroll
    for (int n = 0; n < TILE / 8; n += 2) {
      load_blocks<false>(right, &b.at[8 * n + lane / 16 * 8 + lane % 8][k + lane / 8 % 2 * 8]);
      mma(c.at[n], left, {right[0], right[1]});
      mma(c.at[n + 1], left, {right[2], right[3]});
    }
  }
}

// Two neighbouring results of mma lie in the lanes just as its left operand does.
__device__ inline void mix(Frag<HEAD> &c, Frag<TILE> &p, const Tile<HEAD> &b, Tile<TILE> &) {
  int lane = threadIdx.x % 32;
#pragma unroll
  for (int k = 0; k < TILE; k += 16) {
    const float *low = p.at[k / 8], *high = p.at[k / 8 + 1];
    unsigned left[4] = {round_two(low[0], low[1]), round_two(low[2], low[3]), round_two(high[0], high[1]), round_two(high[2], high[3])};
#pragma unroll
    for (int n = 0; n < HEAD / 8; n += 2) {
      unsigned right[4];
      load_blocks<true>(right, &b.at[k + lane % 16][8 * n + lane / 16 * 8]);
      mma(c.at[n], left, {right[0], right[1]});
      mma(c.at[n + 1], left, {right[2], right[3]});
    }
  }
}

#else

__device__ inline float exponential(float x) { return expf(x); }

__device__ inline void add_scores(Frag<TILE> &c, const Tile<HEAD> &a, const Tile<HEAD> &b) {
#pragma unroll 4
  for (int k = 0; k < HEAD; k++) each(c, [&](float &sum, int half, int col) { sum += a.at[lane_row(half)][k] * b.at[col][k]; });
}

__device__ inline void mix(Frag<HEAD> &c, Frag<TILE> &p, const Tile<HEAD> &b, Tile<TILE> &scratch) {
  __syncwarp();
  deposit(scratch, p);
  __syncwarp();
#pragma unroll 4
  for (int k = 0; k < TILE; k++) each(c, [&](float &sum, int half, int col) { sum += scratch.at[lane_row(half)][k] * b.at[k][col]; });
}

#endif

// Between a tile and the device's memory, a thread moves the same eight columns of a row in each of four passes.
const int PASSES = 4;
__device__ inline int pass_row(int pass) { return 8 * pass + threadIdx.x / 8; }
__device__ inline int pass_col() { return threadIdx.x % 8 * 8; }

// A Share is a thread's part of a tile, on its way to shared memory.
struct Share {
  Eight<Act> rows[PASSES];
  Eight<float> bias;
};

// A View is up to HEAD of one head's columns of a matrix, for the rows of one example.
struct View {
  Act *first;
  const float *bias; // to be added to each row that is read, or null
  int stride, rows, cols;
  int split, jump; // the rows before split are a prefix's, and lie jump rows further on

  __device__ Act *at(int row, int col) const { return first + (long long)(row + (row < split ? jump : 0)) * stride + col; }

  // aligned reports whether every thread's eight columns are whole and on a 16-byte boundary, or else do not exist.
  __device__ bool aligned() const {
    return cols % 8 == 0 && ((unsigned long long)first | (unsigned long long)bias | stride * sizeof(Act)) % 16 == 0;
  }

  // read needs an aligned view. In place of elements that do not exist it reads some that do, and so needs no branch.
  __device__ Share read(int from) const {
    Share s = {};
    int col = min(pass_col(), cols - 8);
    if (bias) s.bias = *(const Eight<float> *)(bias + col);
#pragma unroll
    for (int pass = 0; pass < PASSES; pass++) s.rows[pass] = *(const Eight<Act> *)at(min(from + pass_row(pass), rows - 1), col);
    return s;
  }

  // fill puts what read returned in a tile, and zeros where the view has no element.
  __device__ void fill(Tile<HEAD> &tile, const Share &s, int from) const {
    Vec shift = s.bias.values();
#pragma unroll
    for (int pass = 0; pass < PASSES; pass++) {
      bool exists = from + pass_row(pass) < rows && pass_col() < cols;
      Eight<Act> row = bias ? Eight<Act>::of(plus(s.rows[pass].values(), shift)) : s.rows[pass];
      *(Eight<Act> *)&tile.at[pass_row(pass)][pass_col()] = exists ? row : Eight<Act>{};
    }
  }

  // fill_unaligned is read and fill for any view, an element at a time.
  __device__ void fill_unaligned(Tile<HEAD> &tile, int from) const {
    int col = threadIdx.x;
    float shift = bias && col < cols ? bias[col] : 0.0f;
#pragma unroll 4
    for (int row = 0; row < TILE; row++) put(tile.at[row][col], from + row < rows && col < cols ? widen(*at(from + row, col)) + shift : 0.0f);
  }

  // write sets the rows from `from` on to c. It goes through a tile, which it overwrites, so that a thread has
  // eight neighbours to store at once. If sums is given, it receives the sum of each of those rows' columns.
  __device__ void write(const Frag<HEAD> &c, Tile<HEAD> &tile, int from, float *sums) const {
    __syncthreads();
    deposit(tile, c);
    __syncthreads();
    int filled = min(TILE, rows - from), col = threadIdx.x;
    if (aligned()) {
#pragma unroll
      for (int pass = 0; pass < PASSES; pass++) {
        int row = pass_row(pass);
        if (row < filled && pass_col() < cols) *(Eight<Act> *)at(from + row, pass_col()) = *(const Eight<Act> *)&tile.at[row][pass_col()];
      }
    } else if (col < cols) {
#pragma unroll 1
      for (int row = 0; row < filled; row++) *at(from + row, col) = tile.at[row][col];
    }
    if (sums && col < cols) {
      float sum = 0;
#pragma unroll 4
      for (int row = 0; row < filled; row++) sum += widen(tile.at[row][col]);
      sums[col] = sum;
    }
  }
};

// A Staging is a view, and the tile that its rows go to.
struct Staging {
  View view;
  Tile<HEAD> &tile;
};

// stage copies each view's rows from `from` on to its tile, and fills the rest of the tile with zeros. It first
// waits until the block has done with the tiles. The loads of all the views come before that barrier, which keeps
// the compiler from spreading them among the stores, so they wait for memory together.
template <int N> __device__ inline void stage(const Staging (&all)[N], int from) {
  bool aligned = true;
#pragma unroll
  for (int i = 0; i < N; i++) aligned &= all[i].view.aligned();
  if (!aligned) { // the same for the whole block
    __syncthreads();
#pragma unroll
    for (int i = 0; i < N; i++) all[i].view.fill_unaligned(all[i].tile, from);
    return;
  }
  Share shares[N];
#pragma unroll
  for (int i = 0; i < N; i++) shares[i] = all[i].view.read(from);
  __syncthreads();
#pragma unroll
  for (int i = 0; i < N; i++) all[i].view.fill(all[i].tile, shares[i], from);
}
