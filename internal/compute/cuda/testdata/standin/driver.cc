// The driver's devices, contexts, stream and launches. STANDIN_CARDS,
// STANDIN_CAPABILITY, STANDIN_MEGABYTES and STANDIN_VERSION describe the machine.
// STANDIN_FAULT is the number of a launch that makes an illegal access.
#include "standin.h"

#include <cuda.h>
#include <elf.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <map>
#include <sstream>
#include <vector>

namespace standin {
namespace {

std::map<std::string, Kernel> &kernels() {
  static std::map<std::string, Kernel> all;
  return all;
}

std::vector<Work> queue;
std::string fault, current;
thread_local CUcontext context;
int launches;

// The driver reads CUDA_VISIBLE_DEVICES up to the first entry that is not a card.
int visible_cards() {
  int cards = setting("STANDIN_CARDS", 1);
  if (!getenv("CUDA_VISIBLE_DEVICES")) return cards;
  std::istringstream list(getenv("CUDA_VISIBLE_DEVICES"));
  int visible = 0;
  for (int index; list >> index && index >= 0 && index < cards; list.ignore()) visible++;
  return visible;
}

} // namespace

int setting(const char *name, int otherwise) { return getenv(name) ? atoi(getenv(name)) : otherwise; }

void declare(const char *name, Kernel kernel) { kernels()[name] = kernel; }

void fail(const std::string &why) {
  if (fault.empty()) fault = current + ": " + why;
}

int state() {
  if (!context) return CUDA_ERROR_INVALID_CONTEXT;
  return fault.empty() ? CUDA_SUCCESS : CUDA_ERROR_ILLEGAL_ADDRESS;
}

int card() { return size_t(context) - 1; }

void enqueue(Work work) {
  if (!idle) queue.push_back(std::move(work));
}

} // namespace standin

using namespace standin;

extern "C" {

CUresult cuInit(unsigned flags) { return flags ? CUDA_ERROR_INVALID_VALUE : visible_cards() ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE; }

CUresult cuDriverGetVersion(int *version) { return *version = setting("STANDIN_VERSION", CUDA_VERSION), CUDA_SUCCESS; }

CUresult cuGetErrorString(CUresult code, const char **text) {
  *text = "the stand-in refused the call";
  if (code == CUDA_ERROR_ILLEGAL_ADDRESS) *text = fault.c_str();
  if (code == CUDA_ERROR_NO_DEVICE) *text = "no CUDA-capable device is detected";
  return CUDA_SUCCESS;
}

// NVRTC asks any driver that it finds for its cache of compilations.
CUresult cuGetExportTable(const void **table, const CUuuid *) { return *table = nullptr, CUDA_ERROR_NOT_SUPPORTED; }

CUresult cuDeviceGetCount(int *n) { return *n = visible_cards(), CUDA_SUCCESS; }

CUresult cuDeviceGet(CUdevice *device, int index) { return *device = index, CUDA_SUCCESS; }

CUresult cuDeviceGetName(char *name, int size, CUdevice) { return snprintf(name, size, "CPU stand-in, not a GPU"), CUDA_SUCCESS; }

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice) {
  int capability = setting("STANDIN_CAPABILITY", 90);
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) return *value = capability / 10, CUDA_SUCCESS;
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) return *value = capability % 10, CUDA_SUCCESS;
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *c, CUdevice device) {
  if (!fault.empty()) return CUDA_ERROR_ILLEGAL_ADDRESS;
  return *c = (CUcontext)size_t(device + 1), CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice) { return context = nullptr, CUDA_SUCCESS; }

CUresult cuCtxSetCurrent(CUcontext c) { return context = c, CUDA_SUCCESS; }

CUresult cuStreamCreate(CUstream *stream, unsigned) { return *stream = (CUstream)&queue, CUresult(state()); }

CUresult cuStreamDestroy(CUstream) { return write_traffic(), CUDA_SUCCESS; }

CUresult cuStreamSynchronize(CUstream) {
  if (state()) return CUresult(state());
  for (auto &work : queue)
    if (fault.empty()) run_and_log(work);
  queue.clear();
  return CUresult(state());
}

// A module is NVRTC's real output. It is not run, but it must name each kernel that is asked for.
CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  if (state()) return CUresult(state());
  auto *elf = (const Elf64_Ehdr *)image;
  size_t size = memcmp(image, ELFMAG, SELFMAG) ? strlen((const char *)image) : elf->e_shoff;
  return *module = (CUmodule) new std::string((const char *)image, size), CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) { return delete (std::string *)module, CUDA_SUCCESS; }

CUresult cuModuleGetFunction(CUfunction *f, CUmodule module, const char *name) {
  auto found = kernels().find(name);
  if (found == kernels().end() || ((std::string *)module)->find(name) == std::string::npos) return CUDA_ERROR_NOT_FOUND;
  return *f = (CUfunction) & *found, CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, unsigned shared,
                        CUstream stream, void **params, void **extra) {
  if (state()) return CUresult(state());
  bool grid_fits = std::min({gx, gy, gz}) > 0 && gx < 1u << 31 && std::max(gy, gz) < 1 << 16;
  if (!grid_fits || bx == 0 || bx % 32 || bx > 1024 || by != 1 || bz != 1 || shared || extra || !stream) return CUDA_ERROR_INVALID_VALUE;
  if (idle) return idle_launches++, CUDA_SUCCESS;
  auto *kernel = (std::pair<const std::string, Kernel> *)f;
  auto run = [=, body = kernel->second(params)] {
    current = kernel->first;
    if (++launches == setting("STANDIN_FAULT", 0)) return fail("an illegal memory access was encountered");
    run_grid({gx, gy, gz}, {bx, by, bz}, body);
  };
  enqueue({kernel->first, 0, run});
  return CUDA_SUCCESS;
}

} // extern "C"
