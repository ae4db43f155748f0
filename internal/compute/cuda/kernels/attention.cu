// Attention over packed examples, a tile at a time, with no stored probabilities.
// The grid is (1, heads, tiles). A head has PARTS parts of up to HEAD columns.

#define EACH_PART(part) _Pragma("unroll") for (int part = 0; part < PARTS; part++)

template <int PARTS, bool GENERAL> __device__ inline void attend(const Attention &op, Strided y) {
  __shared__ Tile<HEAD> qs[PARTS], ks, vs[PARTS];
  __shared__ Tile<TILE> scratch;
  const float LOWEST = -1e30f;
  Head<GENERAL> h(op);
  EACH_PART(part) stage({{h.of_queries(op.q, part), qs[part]}}, h.from);
  unsigned key[2] = {h.key(h.from + lane_row(0)), h.key(h.from + lane_row(1))};
  float top[2] = {LOWEST, LOWEST}, total[2] = {0, 0};
  Frag<HEAD> out[PARTS] = {};
  Span seen = h.seen_keys();
  for (int at = seen.lo; at < seen.hi; at += TILE) {
    Frag<TILE> p = {};
    EACH_PART(part) {
      stage({{h.of_keys(op.k, part), ks}, {h.of_keys(op.v, part), vs[part]}}, at);
      __syncthreads();
      add_scores(p, qs[part], ks);
    }
    h.add_relative(p, at, true);
    // What a row gathers before it has seen a key fades to 0 at its first.
    float higher[2] = {top[0], top[1]}, fade[2];
    each(p, [&](float &x, int half, int col) {
      x = h.sees(h.from + lane_row(half), at + col) ? x * op.scale : LOWEST;
      higher[half] = fmaxf(higher[half], x);
    });
#pragma unroll
    for (int half = 0; half < 2; half++) {
      higher[half] = quad_max(higher[half]);
      fade[half] = exponential(top[half] - higher[half]);
      top[half] = higher[half];
      total[half] *= fade[half];
    }
    each(p, [&](float &x, int half, int col) {
      x = exponential(x - top[half]);
      total[half] += x;
      x *= op.mask.factor(key[half], at + col);
    });
    EACH_PART(part) {
      each(out[part], [&](float &x, int half, int) { x *= fade[half]; });
      mix(out[part], p, vs[part], scratch);
    }
  }
#pragma unroll
  for (int half = 0; half < 2; half++) {
    total[half] = quad_sum(total[half]);
    int query = h.from + lane_row(half);
    if (query < h.queries && threadIdx.x % 4 == 0) op.stats[h.stat(query)] = top[half] + logf(total[half]);
    total[half] = 1 / total[half];
  }
  EACH_PART(part) {
    each(out[part], [&](float &x, int half, int) { x *= total[half]; });
    h.of_queries(y, part).write(out[part], qs[0], h.from, nullptr);
  }
}

KERNEL(attention)(Attention op, Strided y) { attend<1, false>(op, y); }
KERNEL(general_attention)(Attention op, Strided y) { attend<1, true>(op, y); }
KERNEL(wide_attention)(Attention op, Strided y) { attend<2, true>(op, y); }

// The Go struct gradients mirrors this.
struct Gradients {
  Strided y, dy, dq, dk, dv;
  // Those that are given receive each tile's partial sums, for the fused biases and for T5's.
  float *dq_sums, *dk_sums, *dv_sums, *bias_sums;
  const int *first_tile; // the number of each example's first tile of tokens
};

// The backward pass has four operands, and in float32 shared memory holds only one part of each. So a wide head's
// parts take turns in the tiles: upwards for the scores, and then downwards for the results.
#define EACH_PART_DOWNWARDS(part) _Pragma("unroll") for (int part = PARTS - 1; part >= 0; part--)

// With p the softmax and dp = mask·(dy·vᵀ), ds = scale·p·(dp − dy·y) and dq = ds·k.
template <int PARTS, bool GENERAL> __device__ inline void to_queries(const Attention &op, const Gradients &g) {
  __shared__ Tile<HEAD> qs, dys, ks, vs;
  __shared__ Tile<TILE> scratch;
  Head<GENERAL> h(op);
  unsigned key[2];
  float log_total[2], expected[2] = {0, 0};
  EACH_PART(part) {
    stage({{h.of_queries(op.q, part), qs}, {h.of_queries(g.dy, part), dys}, {h.of_queries(g.y, part), ks}}, h.from);
    __syncthreads();
#pragma unroll
    for (int half = 0; half < 2; half++) {
      int row = lane_row(half);
#pragma unroll
      for (int col = threadIdx.x % 4 * 8; col < HEAD; col += 32)
        expected[half] += dot(((Eight<Act> &)dys.at[row][col]).values(), ((Eight<Act> &)ks.at[row][col]).values());
    }
  }
#pragma unroll
  for (int half = 0; half < 2; half++) {
    int query = h.from + lane_row(half);
    expected[half] = quad_sum(expected[half]);
    key[half] = h.key(query);
    log_total[half] = query < h.queries ? op.stats[h.stat(query)] : 0.0f;
    if (query < h.queries && threadIdx.x % 4 == 0) op.stats[h.stat(query) + 1] = expected[half];
  }
  auto tile = [&]() -> int { return op.mask.example_of ? g.first_tile[h.example] + h.from / TILE : h.example; };
  float *bias_sums = GENERAL && g.bias_sums ? g.bias_sums + (long long)tile() * op.buckets * h.heads : nullptr;
  if (bias_sums) clear_buckets(bias_sums, h);
  Frag<HEAD> out[PARTS] = {};
  Span seen = h.seen_keys();
  for (int at = seen.lo; at < seen.hi; at += TILE) {
    Frag<TILE> ds = {}, dp = {};
    EACH_PART(part) {
      if (PARTS > 1) stage({{h.of_queries(op.q, part), qs}, {h.of_queries(g.dy, part), dys}}, h.from);
      stage({{h.of_keys(op.k, part), ks}, {h.of_keys(op.v, part), vs}}, at);
      __syncthreads();
      add_scores(ds, qs, ks);
      if (part == PARTS - 1) h.add_relative(ds, at, true);
      add_scores(dp, dys, vs);
    }
    both(ds, dp, [&](float &x, float &other, int half, int col) {
      float p = h.sees(h.from + lane_row(half), at + col) ? exponential(x * op.scale - log_total[half]) : 0.0f;
      x = op.scale * p * (op.mask.factor(key[half], at + col) * other - expected[half]);
    });
    EACH_PART_DOWNWARDS(part) {
      if (part < PARTS - 1) {
        stage({{h.of_keys(op.k, part), ks}}, at);
        __syncthreads();
      }
      mix(out[part], ds, ks, scratch);
    }
    if (!bias_sums) continue;
    __syncwarp();
    deposit(scratch, ds);
    sum_buckets(bias_sums, h, scratch, at);
  }
  EACH_PART(part) h.of_queries(g.dq, part).write(out[part], qs, h.from, h.sums_in(g.dq_sums, tile(), part));
}

KERNEL(attention_dq)(Attention op, Gradients g) { to_queries<1, false>(op, g); }
KERNEL(general_attention_dq)(Attention op, Gradients g) { to_queries<1, true>(op, g); }
KERNEL(wide_attention_dq)(Attention op, Gradients g) { to_queries<2, true>(op, g); }

// This follows to_queries. Its tiles are transposed: a row is a key. blockIdx.y is a head of k and v, and the block
// takes that group's heads of q in order. It replaces each relative term that it has read with that term's gradient.
template <int PARTS, bool GENERAL> __device__ inline void to_keys(const Attention &op, const Gradients &g) {
  __shared__ Tile<HEAD> qs, dys, ks, vs;
  __shared__ Tile<TILE> scratch;
  __shared__ float log_total[TILE], expected[TILE];
  __shared__ unsigned key[TILE];
  int group = GENERAL ? op.group : 1;
  Head<GENERAL> h(op, group);
  // A wide head's sums leave registers for the loads of only one tile at a time.
  auto stage_two = [](const Staging &a, const Staging &b, int from) {
    if (PARTS == 1) return stage({a, b}, from);
    stage({a}, from);
    stage({b}, from);
  };
  auto stage_keys = [&](int part) { stage_two({h.of_keys(op.k, part), ks}, {h.of_keys(op.v, part), vs}, h.from); };
  auto stage_queries = [&](int part, int at) { stage_two({h.of_queries(op.q, part), qs}, {h.of_queries(g.dy, part), dys}, at); };
  if (PARTS == 1) stage_keys(0);
  Frag<HEAD> to_k[PARTS] = {}, to_v[PARTS] = {};
  Span seeing = h.seeing_queries();
  for (int member = 0; member < group; member++, h.index++) {
    for (int at = seeing.lo; at < seeing.hi; at += TILE) {
      int query = at + threadIdx.x;
      Pair<float> stat = {};
      if (threadIdx.x < TILE && query < h.queries) stat = {op.stats[h.stat(query)], op.stats[h.stat(query) + 1]};
      Frag<TILE> ds = {}, kept = {};
      EACH_PART(part) {
        if (PARTS > 1) stage_keys(part);
        stage_queries(part, at);
        if (part == 0 && threadIdx.x < TILE) {
          log_total[threadIdx.x] = stat.first();
          expected[threadIdx.x] = stat.second();
          key[threadIdx.x] = h.key(query);
        }
        __syncthreads();
        add_scores(ds, ks, qs);
        if (part == PARTS - 1) h.add_relative(ds, at, false);
        add_scores(kept, vs, dys);
      }
      both(ds, kept, [&](float &x, float &other, int half, int col) {
        int row = h.from + lane_row(half);
        float p = h.meet(at + col, row) ? exponential(x * op.scale - log_total[col]) : 0.0f;
        float factor = op.mask.factor(key[col], row);
        x = op.scale * p * (factor * other - expected[col]);
        other = p * factor;
      });
      if (op.relative.width > 0)
        each(ds, [&](float &x, int half, int col) {
          int row = h.from + lane_row(half);
          if (!h.meet(at + col, row)) return;
          put(h.by_query(at + col, row), x);
          if (h.has_by_key()) put(h.by_key(at + col, row), x);
        });
      EACH_PART_DOWNWARDS(part) {
        if (part < PARTS - 1) {
          stage_queries(part, at);
          __syncthreads();
        }
        mix(to_v[part], kept, dys, scratch);
        mix(to_k[part], ds, qs, scratch);
      }
    }
  }
  int tile = g.first_tile[h.example] + h.from / TILE;
  EACH_PART(part) {
    h.of_keys(g.dk, part).write(to_k[part], ks, h.from, h.sums_in(g.dk_sums, tile, part));
    h.of_keys(g.dv, part).write(to_v[part], vs, h.from, h.sums_in(g.dv_sums, tile, part));
  }
}

KERNEL(attention_dkv)(Attention op, Gradients g) { to_keys<1, false>(op, g); }
KERNEL(general_attention_dkv)(Attention op, Gradients g) { to_keys<1, true>(op, g); }
KERNEL(wide_attention_dkv)(Attention op, Gradients g) { to_keys<2, true>(op, g); }
