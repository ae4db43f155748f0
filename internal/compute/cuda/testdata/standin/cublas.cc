// cublasGemmEx and its batched form, column-major, for the types that NVIDIA documents. STANDIN_WRONG spoils its results.
#include "standin.h"

#include <cublas_v2.h>

#include <vector>

using namespace standin;

namespace {

size_t size_of(cudaDataType type) { return type == CUDA_R_16BF ? 2 : 4; }

float get(const void *m, cudaDataType type, size_t i) {
  return type == CUDA_R_16BF ? __bfloat162float(((const __nv_bfloat16 *)m)[i]) : ((const float *)m)[i];
}

// lines returns the n vectors of length k that are a matrix's columns, or its rows.
std::vector<float> lines(const void *m, cudaDataType type, int ld, bool columns, int n, int k) {
  std::vector<float> all(size_t(n) * k);
  for (size_t i = 0; i < size_t(n); i++)
    for (size_t p = 0; p < size_t(k); p++) all[i * k + p] = get(m, type, columns ? i * ld + p : p * ld + i);
  return all;
}

bool holds(const void *m, cudaDataType type, int ld, int rows, int cols) {
  return rows > 0 && cols > 0 && ld >= rows && size_t(m) % size_of(type) == 0 && allocated(m, (size_t(cols - 1) * ld + rows) * size_of(type));
}

// disjoint reports whether a batch's matrices lie one after another, or side by side within the leading dimension.
bool disjoint(int rows, int cols, int ld, long long stride, int count) {
  bool in_turn = stride >= (cols - 1LL) * ld + rows;
  bool side_by_side = stride >= rows && (count - 1) * stride + rows <= ld;
  return count == 1 || in_turn || side_by_side;
}

// A Region is the memory of a matrix: cols runs of length bytes, which start step bytes apart.
struct Region {
  size_t first, length, step, cols;

  Region(const void *m, cudaDataType type, int ld, int rows, int cols)
      : first(size_t(m)), length(rows * size_of(type)), step(ld * size_of(type)), cols(cols) {}
  size_t end() const { return first + (cols - 1) * step + length; }

  // has_any reports whether any byte from lo up to hi is the matrix's.
  bool has_any(size_t lo, size_t hi) const {
    size_t col = lo < first + length ? 0 : (lo - first - length) / step + 1; // the first that ends after lo
    return col < cols && first + col * step < hi;
  }

  bool overlaps(const Region &other) const {
    if (end() <= other.first || other.end() <= first) return false;
    for (size_t at = first; at < end(); at += step)
      if (other.has_any(at, at + length)) return true;
    return false;
  }
};

} // namespace

int standin::create_blas(void **handle, int major) {
  if (state()) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (major >= 13 && setting("STANDIN_CAPABILITY", 90) < 75) return CUBLAS_STATUS_ARCH_MISMATCH;
  return *handle = new cudaStream_t(), CUBLAS_STATUS_SUCCESS;
}

extern "C" {

cublasStatus_t cublasDestroy(cublasHandle_t handle) { return delete (cudaStream_t *)handle, CUBLAS_STATUS_SUCCESS; }

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) { return *(cudaStream_t *)handle = stream, CUBLAS_STATUS_SUCCESS; }

cublasStatus_t cublasSetMathMode(cublasHandle_t, cublasMath_t) { return CUBLAS_STATUS_SUCCESS; }

const char *cublasGetStatusString(cublasStatus_t) { return "the stand-in refused the call"; }

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k, const void *alpha,
                            const void *a, cudaDataType a_type, int lda, const void *b, cudaDataType b_type, int ldb, const void *beta,
                            void *c, cudaDataType c_type, int ldc, cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
  return cublasGemmStridedBatchedEx(handle, op_a, op_b, m, n, k, alpha, a, a_type, lda, 1, b, b_type, ldb, 1, beta, c, c_type, ldc, 1, 1,
                                    compute, algorithm);
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k,
                                          const void *alpha, const void *a, cudaDataType a_type, int lda, long long stride_a,
                                          const void *b, cudaDataType b_type, int ldb, long long stride_b, const void *beta, void *c,
                                          cudaDataType c_type, int ldc, long long stride_c, int count, cublasComputeType_t compute,
                                          cublasGemmAlgo_t algorithm) {
  if (state()) return CUBLAS_STATUS_EXECUTION_FAILED;
  if (!*(cudaStream_t *)handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  bool types = a_type == b_type && (a_type == CUDA_R_32F || a_type == CUDA_R_16BF) && (c_type == a_type || c_type == CUDA_R_32F);
  if (!types || (compute != CUBLAS_COMPUTE_32F && compute != CUBLAS_COMPUTE_32F_PEDANTIC) || algorithm != CUBLAS_GEMM_DEFAULT)
    return CUBLAS_STATUS_NOT_SUPPORTED;
  // NVIDIA's manual allows neither a stride of 0 nor results that overlap.
  if (count < 1 || stride_a < 1 || stride_b < 1 || stride_c < 1 || !disjoint(m, n, ldc, stride_c, count)) return CUBLAS_STATUS_INVALID_VALUE;
  if (idle) return idle_launches++, CUBLAS_STATUS_SUCCESS;
  bool ta = op_a == CUBLAS_OP_T, tb = op_b == CUBLAS_OP_T;
  float times = *(const float *)alpha * (getenv("STANDIN_WRONG") ? 1.2f : 1), keep = *(const float *)beta;
  std::vector<std::function<void()>> products;
  std::vector<Region> inputs, outputs;
  for (int index = 0; index < count; index++) {
    const char *left = (const char *)a + index * stride_a * size_of(a_type);
    const char *right = (const char *)b + index * stride_b * size_of(b_type);
    char *result = (char *)c + index * stride_c * size_of(c_type);
    if (!holds(left, a_type, lda, ta ? k : m, ta ? m : k) || !holds(right, b_type, ldb, tb ? n : k, tb ? k : n) || !holds(result, c_type, ldc, m, n))
      return CUBLAS_STATUS_INVALID_VALUE;
    inputs.emplace_back(left, a_type, lda, ta ? k : m, ta ? m : k);
    inputs.emplace_back(right, b_type, ldb, tb ? n : k, tb ? k : n);
    outputs.emplace_back(result, c_type, ldc, m, n);
    products.push_back([=] {
      std::vector<float> rows = lines(left, a_type, lda, ta, m, k), columns = lines(right, b_type, ldb, !tb, n, k);
      for (size_t j = 0; j < size_t(n); j++)
        for (size_t i = 0; i < size_t(m); i++) {
          double sum = 0;
          for (int p = 0; p < k; p++) sum += double(rows[i * k + p]) * columns[j * k + p];
          float value = times * sum + (keep == 0 ? 0 : keep * get(result, c_type, j * ldc + i));
          if (c_type == CUDA_R_16BF) ((__nv_bfloat16 *)result)[j * ldc + i] = __float2bfloat16_rn(value);
          else ((float *)result)[j * ldc + i] = value;
        }
    });
  }
  // A card would write parts of the result while it still reads the operands, and report nothing.
  for (const Region &output : outputs)
    for (const Region &input : inputs)
      if (output.overlaps(input)) return CUBLAS_STATUS_INVALID_VALUE;
  size_t operand_bytes = size_t(m + n) * k * size_of(a_type);
  size_t result_bytes = size_t(m) * n * size_of(c_type) * (keep == 0 ? 1 : 2);
  auto run = [=] {
    for (auto &product : products) product();
  };
  enqueue({"product", count * (operand_bytes + result_bytes), run});
  return CUBLAS_STATUS_SUCCESS;
}

} // extern "C"
