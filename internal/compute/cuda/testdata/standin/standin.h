// A stand-in for the CUDA driver and cuBLAS, for tests alone. It runs the real
// kernel source on the CPU. It says nothing of speed, and nothing that it
// computes is a GPU result.
//
// It is compiled against NVIDIA's headers, and is stricter than a card: work is
// done only when the host waits for it, new memory holds NaN, and an access
// outside an allocation, a misaligned one or a barrier that a thread misses fails.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace standin {

struct Dim {
  unsigned x, y, z;
};

// A Kernel copies its arguments, and returns the body that each thread runs.
using Kernel = std::function<void()> (*)(void **params);
void declare(const char *name, Kernel kernel);

// setting returns a number from the environment.
int setting(const char *name, int otherwise);
// fail records the first fault. From the next wait on, every call reports it until the process ends.
void fail(const std::string &why);
// state returns the error of any call that needs a context, or 0.
int state();
// card returns the number of the current context's card.
int card();
// create_blas is cublasCreate in a cuBLAS of a major version.
int create_blas(void **handle, int major);
bool allocated(const void *at, size_t bytes);
bool on_device(const void *at);
// ARENA is the size of the range that all device memory lies in.
const size_t ARENA = size_t(1) << 40;

// Work is a launch, a product, a copy or a fill. Its bytes are 0 if they are counted as it runs.
struct Work {
  std::string name;
  size_t bytes;
  std::function<void()> run;
};
void enqueue(Work work);
void run_and_log(const Work &work);
// count_access notes a kernel's access, at an offset in the arena.
void count_access(size_t offset, size_t bytes, bool write);
// With STANDIN_DRY=1, calls are checked and logged but no work is done, so a model of any size takes no time or memory.
inline bool dry() { return setting("STANDIN_DRY", 0); }

// STANDIN_IDLE is for timing the host. From the first allocation that is too large for the start-up check, all work
// returns at once, and what is downloaded is made up. It names a file that gets the bytes uploaded, the bytes
// downloaded and the launches.
extern bool idle;
extern size_t idle_launches;
void write_traffic();

// Threads are coroutines, which take turns at barriers.
extern Dim threadIdx, blockIdx, blockDim, gridDim;
void run_grid(Dim grid, Dim block, const std::function<void()> &body);
void block_barrier();
void warp_barrier();
// exchange publishes up to 32 bytes, and returns what each lane of the warp published.
struct Slot {
  unsigned word[8];
};
const Slot *exchange(const void *value, size_t bytes);

} // namespace standin
