// Device memory, and the checks that each access of a kernel goes through.
#include "standin.h"

#include <cuda.h>
#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>

namespace standin {
namespace {

// Addresses are never used twice, and allocations lie far apart.
const size_t GAP = 1 << 20;
char *const arena = (char *)mmap(nullptr, ARENA, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
size_t next = GAP, used;
std::map<const char *, size_t> allocations, pinned;
size_t *const length_from = (size_t *)calloc(ARENA / GAP, sizeof(size_t)); // the bytes allocated from each multiple of GAP on

size_t capacity() { return size_t(atol(getenv("STANDIN_MEGABYTES") ?: "16384")) << 20; }

// STANDIN_FREE_MEGABYTES is what another process leaves of the first card.
size_t available() { return card() == 0 ? size_t(setting("STANDIN_FREE_MEGABYTES", capacity() >> 20)) << 20 : capacity(); }

bool is_pinned(const void *at, size_t bytes) {
  auto after = pinned.upper_bound((const char *)at);
  return after != pinned.begin() && (const char *)at + bytes <= std::prev(after)->first + std::prev(after)->second;
}

size_t uploaded, downloaded;

// A card's copy engine takes none of the host's time, so only the start is filled, which has any losses and logits.
void make_up(void *to, size_t bytes) {
  for (size_t i = 0; i < bytes / sizeof(float) && i < 4096; i++) ((float *)to)[i] = drand48();
}

CUresult queue_copy(bool valid, void *to, const void *from, size_t bytes, CUstream stream) {
  if (state()) return CUresult(state());
  if (!valid || !stream) return CUDA_ERROR_INVALID_VALUE;
  if (idle && !on_device(from)) uploaded += bytes;
  if (idle && !on_device(to)) downloaded += bytes, make_up(to, bytes);
  enqueue({"copy", bytes * (on_device(to) + on_device(from)), [=] { memcpy(to, from, bytes); }});
  return CUDA_SUCCESS;
}

void check(const void *at, size_t bytes, bool write) {
  if (!on_device(at)) return;
  if (!allocated(at, bytes)) return fail("an access of " + std::to_string(bytes) + " bytes is out of bounds");
  count_access((const char *)at - arena, bytes, write);
}

} // namespace

bool idle;
size_t idle_launches;

void write_traffic() {
  if (idle) std::ofstream(getenv("STANDIN_IDLE")) << uploaded << ' ' << downloaded << ' ' << idle_launches << '\n';
}

bool on_device(const void *at) { return size_t((const char *)at - arena) < ARENA; }

bool allocated(const void *at, size_t bytes) {
  size_t offset = (const char *)at - arena;
  return offset < ARENA && offset % GAP + bytes <= length_from[offset / GAP];
}

} // namespace standin

using namespace standin;

extern "C" {

#define CHECKS(n)                                                  \
  void __asan_load##n##_noabort(void *at) { check(at, n, false); } \
  void __asan_store##n##_noabort(void *at) { check(at, n, true); }
CHECKS(1) CHECKS(2) CHECKS(4) CHECKS(8) CHECKS(16)
void __asan_loadN_noabort(void *at, size_t bytes) { check(at, bytes, false); }
void __asan_storeN_noabort(void *at, size_t bytes) { check(at, bytes, true); }
void __asan_handle_no_return() {}
void __asan_before_dynamic_init(const char *) {}
void __asan_after_dynamic_init() {}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice) { return *bytes = capacity(), CUDA_SUCCESS; }

CUresult cuMemGetInfo(size_t *free, size_t *total) { return *total = capacity(), *free = available() - used, CUDA_SUCCESS; }

CUresult cuMemAlloc(CUdeviceptr *at, size_t bytes) {
  if (state()) return CUresult(state());
  if (bytes == 0) return CUDA_ERROR_INVALID_VALUE;
  if (used + bytes > available()) return CUDA_ERROR_OUT_OF_MEMORY;
  for (size_t i = 0; i < bytes; i += GAP) length_from[(next + i) / GAP] = bytes - i;
  *at = (CUdeviceptr)(arena + next);
  if (bytes > 8 << 20 && getenv("STANDIN_IDLE")) idle = true;
  if (!dry() && !idle) memset(arena + next, 0xff, bytes);
  allocations[arena + next] = bytes;
  used += bytes, next += (bytes / GAP + 2) * GAP;
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr at) {
  if (state()) return CUresult(state());
  auto found = allocations.find((char *)at);
  if (found == allocations.end()) return CUDA_ERROR_INVALID_VALUE;
  for (size_t i = 0; i < found->second; i += GAP) length_from[(found->first + i - arena) / GAP] = 0;
  madvise((void *)at, found->second, MADV_DONTNEED);
  used -= found->second;
  allocations.erase(found);
  return CUDA_SUCCESS;
}

CUresult cuMemAllocHost(void **at, size_t bytes) {
  if (state()) return CUresult(state());
  pinned[(char *)(*at = malloc(bytes))] = bytes;
  return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *at) { return pinned.erase((char *)at) ? (free(at), CUDA_SUCCESS) : CUDA_ERROR_INVALID_VALUE; }

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream) {
  if (state()) return CUresult(state());
  if (!allocated((void *)to, bytes) || !stream) return CUDA_ERROR_INVALID_VALUE;
  enqueue({"fill", bytes, [=] { memset((void *)to, value, bytes); }});
  return CUDA_SUCCESS;
}

// A real driver takes memory that is not pinned too, but may then wait.
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
  return queue_copy(allocated((void *)to, bytes) && is_pinned(from, bytes), (void *)to, from, bytes, stream);
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return queue_copy(allocated((void *)from, bytes) && is_pinned(to, bytes), to, (void *)from, bytes, stream);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return queue_copy(allocated((void *)to, bytes) && allocated((void *)from, bytes), (void *)to, (void *)from, bytes, stream);
}

} // extern "C"
