// The real kernels, compiled for the host once for each precision. The compiler
// makes every load and store call one of the checks in memory.cc.
#include "standin.h"

#include <cmath>
#include <cstring>
#include <tuple>
#include <utility>

using standin::blockDim, standin::blockIdx, standin::gridDim, standin::threadIdx;

#define __device__
#define __shared__ static
#define __syncthreads standin::block_barrier
#define __syncwarp standin::warp_barrier

namespace {

int min(int a, int b) { return a < b ? a : b; }

int max(int a, int b) { return a > b ? a : b; }

[[maybe_unused]] unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }

float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }

float __shfl_xor_sync(unsigned lanes, float x, int apart) {
  if (lanes != 0xffffffffu) standin::fail("a shuffle of part of a warp");
  return __uint_as_float(standin::exchange(&x, sizeof x)[(threadIdx.x % 32) ^ apart].word[0]);
}

// The instructions of hardware.cu, as the PTX manual defines them.
[[maybe_unused]] unsigned short round_bf16(float x) {
  unsigned u = __builtin_bit_cast(unsigned, x);
  return x != x ? 0x7fff : (u + 0x7fff + (u >> 16 & 1)) >> 16;
}

[[maybe_unused]] unsigned round_two(float low, float high) { return round_bf16(low) | unsigned(round_bf16(high)) << 16; }

[[maybe_unused, gnu::no_sanitize("kernel-address", "undefined")]] void mma(float (&c)[4], const unsigned (&a)[4], const unsigned (&b)[2]) {
  unsigned mine[6] = {a[0], a[1], a[2], a[3], b[0], b[1]};
  const standin::Slot *lanes = standin::exchange(mine, sizeof mine);
  for (int i = 0; i < 4; i++) {
    int row = threadIdx.x % 32 / 4 + i / 2 * 8, col = threadIdx.x % 4 * 2 + i % 2;
    for (int k = 0; k < 16; k++) {
      unsigned x = lanes[row % 8 * 4 + k % 8 / 2].word[row / 8 + k / 8 * 2], y = lanes[col * 4 + k % 8 / 2].word[4 + k / 8];
      c[i] += __builtin_bit_cast(float, k % 2 ? x & 0xffff0000 : x << 16) * __builtin_bit_cast(float, k % 2 ? y & 0xffff0000 : y << 16);
    }
  }
}

template <bool TRANSPOSED> void load_blocks(unsigned (&to)[4], const void *row) {
  if ((size_t)row % 16) standin::fail("a misaligned row of ldmatrix");
  unsigned mine[4];
  memcpy(mine, row, sizeof mine);
  const standin::Slot *lanes = standin::exchange(mine, sizeof mine);
  int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4 * 2;
  for (int i = 0; i < 4; i++) {
    auto at = [&](int r, int col) { return lanes[8 * i + r].word[col / 2] >> col % 2 * 16 & 0xffff; };
    to[i] = TRANSPOSED ? at(t, g) | at(t + 1, g) << 16 : at(g, t) | at(g, t + 1) << 16;
  }
}

[[maybe_unused]] float quick_exp2(float x) { return exp2f(x); }

template <class... A, size_t... I> std::function<void()> with_arguments(void (*kernel)(A...), void **params, std::index_sequence<I...>) {
  std::tuple<A...> args{*(A *)params[I]...};
  return [=] { std::apply(kernel, args); };
}

template <class... A> std::function<void()> with_arguments(void (*kernel)(A...), void **params) {
  return with_arguments(kernel, params, std::index_sequence_for<A...>());
}

// build.sh writes source.cu: the kernels without hardware.cu, and a DECLARE for each.
#define KERNEL(name) void kernel_##name
#define DECLARE(name, symbol) const int declared_##name = (standin::declare(symbol, [](void **p) { return with_arguments(kernel_##name, p); }), 0);
#include "source.cu"

} // namespace
