// Spends known CPU times under known callers. The first argument names the scene.
#include <dlfcn.h>
#include <omp.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include <x3d2/nvtx.hpp>

#include "burn.h"

// The compiler must keep the frame of a function that this follows a call in.
#define KEEP_FRAME(object) __asm__ volatile("" : : "r"(object) : "memory")

[[gnu::noinline]] void leaf(int milliseconds) { FOR_MILLISECONDS(milliseconds) SPIN() }

[[gnu::noinline]] void often() {
  leaf(300);
  KEEP_FRAME(1);
}

// A frame whose size is known only at run time, and which is aligned anew.
[[gnu::noinline]] void seldom(std::size_t bytes) {
  alignas(64) std::array<char, 64> aligned{};
  void* const more = __builtin_alloca(bytes);
  leaf(100);
  KEEP_FRAME(aligned.data());
  KEEP_FRAME(more);
}

[[gnu::noinline]] void recurse(int depth) {
  depth == 0 ? leaf(100) : recurse(depth - 1);
  KEEP_FRAME(2);
}

[[gnu::noinline]] int compare(void const*, void const*) {
  leaf(100);
  return 0;
}

[[gnu::noinline]] void on_signal(int) {
  leaf(100);
  KEEP_FRAME(3);
}

[[gnu::noinline]] void reads_the_clock() {
  FOR_MILLISECONDS(200) {
    timespec now{};
    for (int round = 0; round < 10'000; ++round) clock_gettime(CLOCK_MONOTONIC, &now);
  }
}

[[gnu::noinline]] void on_fiber() {
  leaf(100);
  KEEP_FRAME(4);
}

[[gnu::noinline]] void copies(std::vector<char>& bytes) {
#pragma omp parallel num_threads(1)
  std::memmove(bytes.data(), bytes.data() + 1, bytes.size() - 1);
}

namespace {

void two_callers(char** scale) {
  X3D2_NVTX_RANGE("step");
  often();
  for (int round = *scale ? std::atoi(*scale) : 1; round > 0; --round) seldom(1000);
}

void through_the_system(char**) {
  std::array<int, 2> pair{};
  std::qsort(pair.data(), pair.size(), sizeof pair[0], compare);
  std::signal(SIGUSR1, on_signal);
  std::raise(SIGUSR1);
  reads_the_clock();
  std::thread{often}.join();
}

void fiber(char**) {
  std::vector<char> stack(64U << 10);
  ucontext_t own{}, other{};
  getcontext(&other);
  other.uc_stack = {stack.data(), 0, stack.size()};
  other.uc_link = &own;
  makecontext(&other, on_fiber, 0);
  swapcontext(&own, &other);
}

// The library is loaded after the first samples, and none falls in it.
void callback(char** library) {
  leaf(20);
  void* const function = dlsym(dlopen(*library, RTLD_NOW), "call_back");
  reinterpret_cast<void (*)(void (*)(int), int)>(function)(leaf, 600);
}

// The second thread has three times the work. Each prints its id and the CPU time that it waited.
void barrier(char**) {
#pragma omp parallel num_threads(2)
  {
    leaf(omp_get_thread_num() == 0 ? 150 : 450);
    double const before = thread_milliseconds();
#pragma omp barrier
    std::printf("%d %f\n", gettid(), thread_milliseconds() - before);
  }
}

void region_that_copies(char**) {
  std::vector<char> bytes(1U << 20);
  FOR_MILLISECONDS(200) copies(bytes);
}

}  // namespace

int main(int, char** words) {
  std::map<std::string, void (*)(char**)> const scenes{
      {"two_callers", two_callers},
      {"through_the_system", through_the_system},
      {"recursion", [](char** depth) { recurse(std::atoi(*depth)); }},
      {"large_frame", [](char** bytes) { seldom(std::stoul(*bytes)); }},
      {"fiber", fiber},
      {"callback", callback},
      {"barrier", barrier},
      {"region_that_copies", region_that_copies}};
  scenes.at(words[1])(words + 2);
}
