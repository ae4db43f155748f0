// The gradients of attention's relative terms.

// sum_buckets adds a tile of the scores' gradient, whose keys start at `at`, to the head's column of sums,
// (buckets, heads). A thread first takes a diagonal, which has one distance, and then a bucket.
template <class H> __device__ inline void sum_buckets(float *sums, const H &h, const Tile<TILE> &ds, int at) {
  __shared__ float of_diagonal[2 * TILE];
  __shared__ int bucket_of[2 * TILE];
  int offset = (int)threadIdx.x - TILE, distance = h.distance(h.from, at + offset);
  __syncthreads();
  float sum = 0;
  for (int row = max(0, -offset); row < min(TILE, TILE - offset); row++) sum += widen(ds.at[row][row + offset]);
  of_diagonal[threadIdx.x] = sum;
  bucket_of[threadIdx.x] = distance > -h.keys && distance < h.keys ? h.op.bucket_of[distance] : -1;
  __syncthreads();
  for (int bucket = threadIdx.x; bucket < h.op.buckets; bucket += blockDim.x) {
    sum = sums[bucket * h.heads + h.index];
#pragma unroll 4
    for (int i = 0; i < 2 * TILE; i++) sum += bucket_of[i] == bucket ? of_diagonal[i] : 0.0f;
    sums[bucket * h.heads + h.index] = sum;
  }
}

// clear_buckets comes before the first sum_buckets, and gives each bucket to the same thread.
template <class H> __device__ inline void clear_buckets(float *sums, const H &h) {
  for (int bucket = threadIdx.x; bucket < h.op.buckets; bucket += blockDim.x) sums[bucket * h.heads + h.index] = 0;
}

// This follows attention_dkv, and zeroes the terms at which no query meets a key. A warp takes a position at a time.
template <bool GENERAL> __device__ inline void clear_terms(const Attention &op) {
  Head<GENERAL> h(op);
  int width = op.relative.width, end = min(h.from + TILE, max(h.queries, h.keys));
  for (int at = h.from + threadIdx.x / 32; at < end; at += blockDim.x / 32) {
    for (int apart = (int)threadIdx.x % 32 - width / 2; apart < width - width / 2; apart += 32) {
      int key = h.place + at + apart, query = at - apart - h.place;
      if (at < h.queries && (key < 0 || key >= h.keys)) put(h.by_query(at, key), 0);
      if (h.has_by_key() && at < h.keys && (query < 0 || query >= h.queries)) put(h.by_key(query, at), 0);
    }
  }
}

KERNEL(clear_unmet)(Attention op) { clear_terms<false>(op); }
KERNEL(general_clear_unmet)(Attention op) { clear_terms<true>(op); }

// This follows attention_dkv, which left the scores' gradient in by_query. It replaces by_segment with its gradient.
// blockIdx.x is a query of the tile.
KERNEL(sum_segments)(Attention op) {
  Head<true> h(op);
  int query = h.from + blockIdx.x;
  if (query >= h.queries) return;
  float same = 0, other = 0;
  for (int key = threadIdx.x; key < h.keys; key += blockDim.x) {
    float ds = widen(h.by_query(query, key));
    if (h.segments_differ(query, key)) other += ds;
    else same += ds;
  }
  same = block_sum(same);
  other = block_sum(other);
  if (threadIdx.x > 0) return;
  put(h.by_segment(query)[0], same);
  put(h.by_segment(query)[1], other);
}
