// The instructions that CUDA C++ has no name for without its headers, which
// a GPU node need not have. All need compute capability 8.0.
#if BF16

__device__ inline unsigned short round_bf16(float x) {
  unsigned short bits;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
}

// round_two puts its first argument in the low half, which comes first in memory.
__device__ inline unsigned round_two(float low, float high) {
  unsigned bits;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(high), "f"(low));
  return bits;
}

// A warp adds a (16 × 16) times b (16 × 8) to c. A register holds two bfloat16.
// With g = lane / 4 and t = 2 (lane % 4), a lane has:
//   a: (g, t), (g + 8, t), (g, t + 8), (g + 8, t + 8), each with the next column
//   b: (t, g), (t + 8, g), each with the next row
//   c: (g, t), (g, t + 1), (g + 8, t), (g + 8, t + 1)
__device__ inline void mma(float (&c)[4], const unsigned (&a)[4], const unsigned (&b)[2]) {
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
               : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

// A warp loads four 8 × 8 blocks from shared memory, as mma takes them. Lane 8i + r gives row r of block i. Of each
// block a lane gets (g, t) and the next column or, if TRANSPOSED, (t, g) and the next row.
template <bool TRANSPOSED> __device__ inline void load_blocks(unsigned (&to)[4], const void *row) {
  unsigned at = __cvta_generic_to_shared(row);
  if (TRANSPOSED)
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(at) : "memory");
  else
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(at) : "memory");
}

// quick_exp2 is right to 22 bits, and gives 0 for a result too small for a normal number.
__device__ inline float quick_exp2(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

#endif
