// Loops that one known thing holds back, or nothing does, and calls that wait for a known time.
// The argument names the scene. A line "truth RANGE FIGURE NUMBER" is what it measured itself.
#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "cuda_work.cuh"

namespace {

using std::chrono::microseconds;
using std::chrono::steady_clock;

constexpr int steps = 40;
constexpr std::size_t mebibyte = 1U << 20;

__global__ void nothing() {}

void compute(char const* name, microseconds time) {
  range const busy_host{name};
  for (auto const end = steady_clock::now() + time; steady_clock::now() < end;) {
  }
}

void solve(unsigned long long time) {
  range const launches{"solve"};
  launch(time, nullptr);
}

void drain() {
  range const waits{"drain"};
  check(cudaDeviceSynchronize());
}

template <class Body>
void loop(Body body) {
  for (int index = 0; index < steps; ++index) {
    range const step{"step"};
    body();
    drain();
  }
}

class device_memory {
 public:
  explicit device_memory(std::size_t bytes) { check(cudaMalloc(&data, bytes)); }
  device_memory(device_memory const&) = delete;
  ~device_memory() { check(cudaFree(data)); }
  void* data = nullptr;
};

// `log` is the longer, but the kernel hides it.
void starved() {
  loop([] {
    compute("read", microseconds{3000});
    solve(5500);
    compute("log", microseconds{5000});
  });
}

void tiny_kernels() {
  loop([] {
    range const relax{"relax"};
    for (int index = 0; index < 200; ++index) nothing<<<1, 1>>>();
  });
}

void pageable() {
  std::vector<char> const batch(32 * mebibyte, 1);
  device_memory const on_device{batch.size()};
  loop([&] {
    {
      range const send{"send"};
      check(cudaMemcpy(on_device.data, batch.data(), batch.size(), cudaMemcpyHostToDevice));
    }
    solve(1500);
  });
}

void allocates() {
  loop([] {
    range const workspace{"workspace"};
    device_memory const scratch{2048 * mebibyte};
    launch(100, nullptr);
  });
}

// Its start-up does all that the other scenes do, and its first step compiles for a while.
void healthy() {
  std::vector<char> const weights(16 * mebibyte, 1);
  {
    range const start_up{"start_up"};
    for (int layer = 0; layer < 20; ++layer) {
      range const load{"load_layer"};
      device_memory const staging{weights.size()};
      compute("parse", microseconds{4000});
      check(cudaMemcpy(staging.data, weights.data(), weights.size(), cudaMemcpyHostToDevice));
    }
  }
  bool compiled = false;
  loop([&] {
    for (int trial = 0; !compiled && trial < 50; ++trial) {
      compute("compile", microseconds{5000});
      solve(100);
    }
    compiled = true;
    solve(5000);
    compute("log", microseconds{4000});
  });
}

template <class Call>
std::chrono::nanoseconds time_of(Call call) {
  auto const begin = steady_clock::now();
  call();
  return steady_clock::now() - begin;
}

void print_truth(char const* name, char const* figure, long long number) {
  std::printf("truth %s %s %lld\n", name, figure, number);
}

enum class waits_for { nothing, the_kernel, its_own_copy_too };

template <class Call>
void behind_a_kernel(char const* name, waits_for what, Call call) {
  constexpr std::chrono::nanoseconds kernel_time = microseconds{40'000};
  {
    range const measured{name};
    launch(kernel_time / microseconds{1}, nullptr);
    auto time = time_of(call);
    // What the call does once the GPU is idle, such as unmapping memory, is no wait.
    if (what == waits_for::the_kernel) time = std::min(time, kernel_time);
    print_truth(name, "wait_ns", what == waits_for::nothing ? 0 : time.count());
  }
  drain();
}

void launch_graphs() {
  stream const own;
  cudaGraph_t graph{};
  cudaGraphExec_t runnable{};
  check(cudaStreamBeginCapture(own.handle, cudaStreamCaptureModeGlobal));
  for (int node = 0; node < 300; ++node) launch(1, own.handle);
  check(cudaStreamEndCapture(own.handle, &graph));
  check(cudaGraphInstantiate(&runnable, graph, 0));
  for (int index = 0; index < 5; ++index) {
    {
      range const replay{"graph_on_idle_gpu"};
      check(cudaGraphLaunch(runnable, own.handle));
    }
    drain();
  }
  print_truth("graph_on_idle_gpu", "wait_ns", 0);
  check(cudaGraphExecDestroy(runnable));
  check(cudaGraphDestroy(graph));
}

void waits() {
  std::vector<char> const host(32 * mebibyte, 1);
  device_memory const on_device{host.size()};
  void *pinned = nullptr, *more = nullptr;
  check(cudaMallocHost(&pinned, mebibyte));
  cudaEvent_t done{};
  check(cudaEventCreate(&done));
  behind_a_kernel("upload", waits_for::its_own_copy_too, [&] {
    check(cudaMemcpyAsync(on_device.data, host.data(), host.size(), cudaMemcpyHostToDevice));
  });
  behind_a_kernel("clear_pinned", waits_for::the_kernel,
                  [&] { check(cudaMemset(pinned, 0, mebibyte)); });
  behind_a_kernel("free_pinned", waits_for::the_kernel, [&] { check(cudaFreeHost(pinned)); });
  behind_a_kernel("allocate", waits_for::nothing, [&] { check(cudaMalloc(&more, 64 * mebibyte)); });
  behind_a_kernel("free", waits_for::the_kernel, [&] { check(cudaFree(more)); });
  behind_a_kernel("poll_stream", waits_for::the_kernel, [] {
    while (cudaStreamQuery(nullptr) == cudaErrorNotReady) {
      std::this_thread::sleep_for(microseconds{100});
    }
  });
  behind_a_kernel("poll_event", waits_for::the_kernel, [&] {
    check(cudaEventRecord(done));
    while (cudaEventQuery(done) == cudaErrorNotReady)
      std::this_thread::sleep_for(microseconds{100});
  });
  check(cudaEventDestroy(done));
  {
    range const full{"full_queue"};
    auto const time = time_of([] {
      for (int index = 0; index < 1500; ++index) launch(1000, nullptr);
    });
    print_truth("full_queue", "wait_ns", time.count());
  }
  drain();
  launch_graphs();
}

void hold(char const* name, std::size_t bytes, std::size_t held_around) {
  range const holds{name};
  device_memory const memory{bytes};
  launch(100, nullptr);
  print_truth(name, "peak_bytes", static_cast<long long>(held_around + bytes));
}

void memory() {
  range const all{"all"};
  device_memory const lasting{100 * mebibyte};
  hold("large", 400 * mebibyte, 100 * mebibyte);
  hold("small", 20 * mebibyte, 100 * mebibyte);
  compute("none_of_its_own", microseconds{100});
  print_truth("none_of_its_own", "peak_bytes", 100 * mebibyte);
  {
    range const pooled{"pooled"};
    void* data = nullptr;
    check(cudaMallocAsync(&data, 64 * mebibyte, nullptr));
    check(cudaFreeAsync(data, nullptr));
    print_truth("pooled", "peak_bytes", 164 * mebibyte);
  }
  {
    range const pinned{"pinned"};
    void* data = nullptr;
    check(cudaMallocHost(&data, 64 * mebibyte));
    check(cudaFreeHost(data));
    print_truth("pinned", "peak_bytes", 100 * mebibyte);
  }
  print_truth("all", "peak_bytes", 500 * mebibyte);
}

// As a profiler inside the program does, it registers buffers of its own with the loaded CUPTI.
void second_tool() {
  solve(10'000);
  drain();
  std::this_thread::sleep_for(std::chrono::milliseconds{600});
  using lend = void (*)(std::uint8_t**, std::size_t*, std::size_t*);
  using take = void (*)(void*, std::uint32_t, std::uint8_t*, std::size_t, std::size_t);
  void* const cupti =
      dlopen(CUDART_VERSION >= 13000 ? "libcupti.so.13" : "libcupti.so.12", RTLD_NOW);
  reinterpret_cast<int (*)(lend, take)>(dlsym(cupti, "cuptiActivityRegisterCallbacks"))(
      [](std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
        *buffer = new std::uint8_t[*size = mebibyte]{};
        *most_records = 0;
      },
      [](void*, std::uint32_t, std::uint8_t*, std::size_t, std::size_t) {});
  loop([] { solve(100); });
}

// As Python's workers do, it ends without the exit handlers.
void sudden_exit() {
  solve(50'000);
  drain();
  std::_Exit(0);
}

}  // namespace

int main(int, char** argv) {
  nothing<<<1, 1>>>();
  launch(1, nullptr);
  check(cudaDeviceSynchronize());
  std::map<std::string, void (*)()> const scenes{
      {"starved", starved},     {"tiny", tiny_kernels},       {"pageable", pageable},
      {"memory", memory},       {"healthy", healthy},         {"waits", waits},
      {"allocates", allocates}, {"second_tool", second_tool}, {"sudden_exit", sudden_exit}};
  scenes.at(argv[1])();
  check(cudaDeviceSynchronize());
}
