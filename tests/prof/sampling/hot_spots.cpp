// Spends known CPU times on known lines. The first argument names the scene.
#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <threads.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include <x3d2/nvtx.hpp>

#include "burn.h"

extern "C" void in_library(int milliseconds);

namespace flow {

struct io {
  static constexpr char const* name = "io";
};

[[gnu::noinline]] void heavy(int milliseconds) {
  FOR_MILLISECONDS(milliseconds) {
    SPIN()  // line: heavy
  }
}

[[gnu::always_inline]] static inline void inlined() {
  SPIN()  // line: inlined
}

[[gnu::noinline]] void caller(int milliseconds) {
  FOR_MILLISECONDS(milliseconds) {
    inlined();  // line: call
  }
}

[[gnu::noinline, gnu::flatten]] void uses_the_standard_library(std::vector<long> const& values) {
  FOR_MILLISECONDS(200) {
    long volatile const found = std::count(values.begin(), values.end(), 7);  // line: count
    static_cast<void>(found);
  }
}

[[gnu::noinline]] void touches_new_pages() {
  constexpr std::size_t bytes = 1U << 20, page_bytes = 4096;
  void* const memory = mmap(nullptr, bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (std::size_t offset = 0; offset < bytes; offset += page_bytes) {
    static_cast<char volatile*>(memory)[offset] = 1;  // line: fault
  }
  munmap(memory, bytes);
}

}  // namespace flow

namespace {

void lines(char**) {
  X3D2_NVTX_RANGE("step");
  flow::heavy(600);
  {
    X3D2_NVTX_RANGE_IN(flow::io, "write");
    flow::caller(200);
  }
  X3D2_NVTX_RANGE("library");
  in_library(200);
}

void standard_library(char**) { flow::uses_the_standard_library(std::vector<long>(1'000'000, 3)); }

void page_faults(char**) {
  flow::heavy(200);
  FOR_MILLISECONDS(400) flow::touches_new_pages();
}

void openmp(char**) {
  X3D2_NVTX_RANGE("parallel");
#pragma omp parallel num_threads(3)
  FOR_MILLISECONDS(200) {
    SPIN()  // line: parallel
  }
}

template <class Start>
void in_range(char const* name, Start start) {
  x3d2::nvtx::scoped_range const range{name};
  start();
}

void with_pthread(void* (*routine)(void*), std::size_t stack_bytes) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_t thread{};
  void* result = nullptr;
  if (pthread_create(&thread, &attributes, routine, &result) != 0) std::abort();
  if (pthread_join(thread, &result) != 0 || result != &result) std::abort();
}

void threads(char**) {
  in_range("own range",
           [] { std::thread{[] { in_range("worker", [] { flow::heavy(100); }); }}.join(); });
  in_range("small stack", [] {
    with_pthread([](void* given) { return flow::heavy(100), given; },
                 static_cast<std::size_t>(PTHREAD_STACK_MIN));
  });
  in_range("pthread_exit", [] {
    with_pthread([](void* given) -> void* { flow::heavy(100), pthread_exit(given); }, 1U << 20);
  });
  in_range("C11", [] {
    thrd_t thread{};
    int result = 0;
    if (thrd_create(
            &thread, [](void*) { return flow::heavy(100), -7; }, nullptr) != thrd_success)
      std::abort();
    if (thrd_join(thread, &result) != thrd_success || result != -7) std::abort();
  });
  in_range("signals blocked", [] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    std::thread{flow::heavy, 100}.join();
  });
}

template <int Rounds>
[[gnu::noinline]] double fixed_work() {
  double const before = exact_milliseconds();
  for (int round = 0; round < Rounds; ++round) SPIN()
  return exact_milliseconds() - before;
}

// No clock paces the work. It prints what each of the two functions took by the exact one.
void timed_exactly(char**) {
  double large = 0, small = 0;
  while (large + small < 2000) {
    large += fixed_work<300>();
    small += fixed_work<100>();
  }
  std::printf("%f %f\n", large, small);
}

void short_threads(char**) {
  double milliseconds = 0;
  auto const brief = [&] {
    for (int round = 0; round < 4; ++round) {
      SPIN()  // line: brief
    }
    milliseconds += exact_milliseconds();
  };
  while (milliseconds < 600) std::thread{brief}.join();
}

// Each library is likely to get the addresses of the one before.
void plugins(char** path_and_function) {
  for (; *path_and_function; path_and_function += 2) {
    void* const library = dlopen(path_and_function[0], RTLD_NOW);
    reinterpret_cast<void (*)(int)>(dlsym(library, path_and_function[1]))(100);
    dlclose(library);
  }
}

void window(char**) {
  flow::caller(100);
  for (int entry = 0; entry < 4; ++entry) {
    X3D2_NVTX_RANGE("step");
    flow::heavy(100);
  }
}

void hang(char**) {
  X3D2_NVTX_RANGE("step");
  flow::heavy(200);
  std::puts("ready");
  std::fflush(stdout);
  pause();
}

}  // namespace

int main(int, char** words) {
  std::map<std::string, void (*)(char**)> const scenes{{"lines", lines},
                                                       {"standard_library", standard_library},
                                                       {"openmp", openmp},
                                                       {"threads", threads},
                                                       {"short_threads", short_threads},
                                                       {"timed_exactly", timed_exactly},
                                                       {"plugins", plugins},
                                                       {"window", window},
                                                       {"hang", hang},
                                                       {"page_faults", page_faults}};
  scenes.at(words[1])(words + 2);
}
