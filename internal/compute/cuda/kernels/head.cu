// What the kernels of attention know of a head. Each of them has three forms:
//
//   - The plain one is for heads of up to 64 columns, where every query sees every key of its example.
//   - The general one is for all else that compute.Attention allows. The plain one pays nothing for that.
//   - The wide one is the general one for heads of up to 128 columns, which it takes in two parts.

// The Go struct strided mirrors this.
struct Strided {
  Act *first;
  const float *bias; // to be added to each row that is read, or null
  int stride;
};

// The terms that are products with the distances, each (rows, heads, width). A query and the key that lies d after it
// meet at width / 2 + d in both. width is 0 if there are none, and XLNet has no by_key. The Go struct relative mirrors this.
struct Relative {
  Act *by_query, *by_key;
  int width;

  // A buffer has under 2³² elements.
  __device__ unsigned centre(int row) const { return (row * gridDim.y + blockIdx.y) * width + width / 2; }
};

// A Work is a block's tile: an example, and the first of its rows.
struct alignas(8) Work {
  int example, from;
};

// The Go struct attention mirrors this.
struct Attention {
  const Work *tiles; // for each blockIdx.z; null where an example has one row
  Strided q, k, v;
  float *stats; // for each query and head, the log of the softmax's denominator, and then dy·y
  Mask mask;
  Relative relative;
  float scale;
  int size; // of a head

  // The plain kernels read nothing below.
  const int *prefixes;  // of each example, or null
  const int *segments;  // of each token
  Act *by_segment;      // XLNet's, (rows, heads, 2), or null
  const float *bias;    // T5's, (buckets, heads), or null
  const int *bucket_of; // indexed by the distance, which may be negative
  int buckets;
  int group;         // heads of q for each head of k and v
  int behind, ahead; // how far a query sees
  int last;          // whether an example's one query is at its last token
  int one_key;       // whether k and v have a row for each example
};

// A Span is the rows from lo up to hi.
struct Span {
  int lo, hi;
};

// A Head is one example's share of a head of q. A block takes a tile of its rows.
template <bool GENERAL> struct Head {
  const Attention &op;
  unsigned index, heads, key_index; // key_index is the head of k and v
  int example, from, first_key, keys, first_query, queries;
  int shared = 0, jump = 0; // so many keys are a prefix's, and lie so many rows from where first_key would put them
  int place = 0;            // of the first query among the keys

  // blockIdx.y counts runs of so many heads. Where the mask's rows are examples, each has one query.
  __device__ Head(const Attention &op, int run = 1) : op(op), index(blockIdx.y * run), heads(gridDim.y * run) {
    Work work = op.tiles ? op.tiles[blockIdx.z] : Work{(int)blockIdx.z, 0};
    example = work.example;
    from = work.from;
    const int *starts = op.mask.starts;
    key_index = GENERAL ? index / op.group : index;
    first_key = starts[example];
    keys = starts[example + 1] - first_key;
    first_query = op.mask.example_of ? first_key : example;
    queries = op.mask.example_of ? keys : 1;
    if (!GENERAL) return;
    if (op.one_key) {
      first_key = example;
      keys = 1;
    }
    int prefix = op.prefixes ? op.prefixes[example] : -1;
    if (prefix >= 0) {
      shared = starts[prefix + 1] - starts[prefix];
      first_key -= shared;
      keys += shared;
      jump = starts[prefix] - first_key;
    }
    place = op.last ? keys - queries : shared;
  }

  __device__ View view(Strided m, int first, int rows, unsigned head, int part) const {
    int col = head * op.size + part * HEAD, cols = GENERAL ? min(HEAD, op.size - part * HEAD) : op.size;
    return View{m.first + (long long)first * m.stride + col, m.bias ? m.bias + col : nullptr, m.stride, rows, cols, 0, 0};
  }
  __device__ View of_queries(Strided m, int part) const { return view(m, first_query, queries, index, part); }
  __device__ View of_keys(Strided m, int part) const {
    View v = view(m, first_key, keys, key_index, part);
    v.split = shared;
    v.jump = jump;
    return v;
  }
  // sums_in returns a part's columns of a row of partial sums, (tiles, heads × size), or null if there are none.
  __device__ float *sums_in(float *partial, int tile, int part) const {
    return partial ? partial + ((long long)tile * gridDim.y + blockIdx.y) * op.size + part * HEAD : nullptr;
  }
  __device__ int stat(int query) const { return 2 * ((first_query + query) * heads + index); }
  __device__ unsigned key(int query) const { return op.mask.key(example, index << 16 | query); }

  __device__ int distance(int query, int key) const { return key - query - place; }
  __device__ bool sees(int query, int key) const {
    return key < keys && (!GENERAL || (distance(query, key) <= op.ahead && distance(query, key) >= -op.behind));
  }
  __device__ bool meet(int query, int key) const { return query < queries && sees(query, key); }

  // seen_keys returns the keys that a block of queries must visit. Tiles of keys start at multiples of TILE wherever
  // the queries do, so sharing a prefix changes no bit.
  __device__ Span seen_keys() const {
    if (!GENERAL) return {0, keys};
    return {max(0, place + from - op.behind) / TILE * TILE, min(keys, place + min(from + TILE, queries) + op.ahead)};
  }
  // seeing_queries returns the queries that a block of keys must visit.
  __device__ Span seeing_queries() const {
    if (!GENERAL) return {0, queries};
    return {max(0, from - place - op.ahead), min(queries, from + TILE - place + op.behind)};
  }

  __device__ Act &by_query(int query, int key) const { return op.relative.by_query[op.relative.centre(first_query + query) + key - query - place]; }
  __device__ Act &by_key(int query, int key) const { return op.relative.by_key[op.relative.centre(first_key + key) + key - query - place]; }
  __device__ bool has_by_key() const { return !GENERAL || op.relative.by_key; }
  __device__ Act *by_segment(int query) const { return op.by_segment + stat(query); }
  __device__ bool segments_differ(int query, int key) const { return op.segments[first_key + place + query] != op.segments[first_key + key]; }

  // add_term adds term(query, key) to a tile of scores whose columns start at `at`. Its rows are queries, or else keys.
  // The plain kernels read the nearest term for a score that does not exist, so that no load waits behind a branch.
  template <class F> __device__ void add_term(Frag<TILE> &scores, int at, bool of_queries, F term) const {
    each(scores, [&](float &x, int half, int col) {
      int row = from + lane_row(half), query = of_queries ? row : at + col, key = of_queries ? at + col : row;
      if (!GENERAL) x += term(min(query, queries - 1), min(key, keys - 1));
      else if (meet(query, key)) x += term(query, key);
    });
  }

  __device__ void add_relative(Frag<TILE> &scores, int at, bool of_queries) const {
    auto t5 = [&](int query, int key) { return op.bias[op.bucket_of[distance(query, key)] * heads + index]; };
    auto xlnet = [&](int query, int key) { return widen(by_query(query, key)) + widen(by_segment(query)[segments_differ(query, key)]); };
    auto deberta = [&](int query, int key) { return widen(by_query(query, key)) + widen(by_key(query, key)); };
    if (GENERAL && op.bias) add_term(scores, at, of_queries, t5);
    else if (GENERAL && op.by_segment) add_term(scores, at, of_queries, xlnet);
    else if (op.relative.width > 0) add_term(scores, at, of_queries, deberta);
  }
};
