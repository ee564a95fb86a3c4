// Holds the recorder's code and plays CUPTI's part, so that the way from a thread to the rules
// and on to the profile is tested with no GPU. The rules themselves have unit tests.
#include <chrono>
#include <string>
#include <thread>
#include <vector>

#include "recorder/gpu/join.hpp"
#include "recorder/process.hpp"

namespace {

using x3d2::nvtx::tool::number;
using x3d2::prof::kind;
using x3d2::prof::charging::outcome;
using x3d2::prof::charging::purpose;
using namespace x3d2::prof::recorder;

void push(char const* text) {
  with_log([&](thread_log& log) { log.push(nullptr, intern(nullptr, text), {}); });
}

void pop() {
  with_log([](thread_log& log) { log.pop(nullptr); });
}

std::uint64_t start(name const* domain, char const* text) {
  return with_log([&](thread_log& log) { return log.start(intern(domain, text), {}); });
}

void end(std::uint64_t id) {
  with_log([&](thread_log& log) { log.end(id); });
}

void launch(std::uint32_t id, char const* kernel = "", outcome result = outcome::done) {
  gpu::note_call({id, 1, 0, purpose::launches}, kernel);
  gpu::note_return(result);
}

void launch_in(char const* range, std::uint32_t id) {
  push(range);
  launch(id);
  pop();
}

std::uint64_t now() { return shared_clock().now(); }

void deliver(std::uint32_t id, kind of, char const* text, std::uint64_t ns,
             std::uint32_t stream = 7) {
  static std::uint64_t const begin = now();
  number const bytes = of == kind::kernel ? number{} : number::from(4096);
  gpu::note_work({{id, of, begin, begin + ns}, text, stream, bytes});
}

void ran(std::uint32_t id, std::uint64_t begin_ns, std::uint64_t end_ns) {
  gpu::note_work({{id, kind::kernel, begin_ns, end_ns}, "f"});
}

void mixed_work() {
  push("outer");
  launch_in("single", 1);
  launch_in("graph", 2);
  launch_in("stream_capture", 3);
  launch_in("unfinished", 4);
  push("outer");
  launch(5);
  pop();
  std::uint64_t const request = start(nullptr, "request");
  std::thread{launch_in, "other_thread", 6}.join();
  launch(7);
  end(request);
  pop();
  launch(8);

  gpu::id_of_stream = [](void*) { return std::optional{8U}; };
  gpu::note_stream_name(nullptr, "halo");

  // Records come when their ranges have closed, in another order, on another thread.
  std::thread{[] {
    deliver(8, kind::kernel, "outside", 80'000);
    deliver(2, kind::kernel, "_Z6updatePdi", 200);
    deliver(1, kind::kernel, "_Z6updatePdi", 1000);
    deliver(2, kind::copy, "copy host to device", 30);
    deliver(2, kind::memset, "memset", 4, 8);
    deliver(2, kind::kernel, "_Z6updatePdi", 200);
    deliver(5, kind::kernel, "f", 50'000);
    deliver(6, kind::kernel, "f", 600'000);
    deliver(7, kind::kernel, "f", 7'000'000);
    deliver(99, kind::kernel, "never_launched", 9);
    ran(4, 0, 0);
  }}.join();
}

void around_a_window() {
  launch_in("step", 1);
  std::uint64_t const window = start(&intern(nullptr, "x3d2"), "capture");
  launch_in("step", 2);
  deliver(1, kind::kernel, "f", 1);
  end(window);
  launch_in("step", 3);
  deliver(2, kind::kernel, "f", 20);
  deliver(3, kind::kernel, "f", 300);
}

void other_threads() {
  push("step");
  push("backward");
  std::thread{[] {
    launch(1);
    launch_in("own_range", 2);
  }}.join();
  launch(3);
  pop();
  pop();
  std::thread{[] { launch(4); }}.join();
  std::uint64_t const begin = now();
  ran(1, begin, begin + 600'000);
  ran(2, begin + 600'000, begin + 650'000);
  ran(3, begin + 650'000, begin + 750'000);
  ran(4, begin + 750'000, begin + 1'000'000);
}

// The GPU runs a kernel from its launch until the host has slept in a call that waits for it. The
// records come at the end, so all else has to wait for them.
void starved() {
  auto const nap = [] { std::this_thread::sleep_for(std::chrono::milliseconds{2}); };
  std::vector<std::pair<std::uint64_t, std::uint64_t>> kernels;
  gpu::note_call({1000, 3, 0, purpose::allocates});
  gpu::note_memory({1000, now(), 4096, 5'000'000, false});
  gpu::note_return();
  for (std::uint32_t id = 1; id <= 20; ++id) {
    push("step");
    push("load");
    nap();
    for (int item = 0; item < 5000; ++item) {  // The journal fills several times.
      push("item");
      pop();
    }
    pop();
    push("solve");
    launch(id, "f");
    std::uint64_t const begin = now();
    gpu::note_call({100 + id, 2});
    nap();
    kernels.emplace_back(begin, now());
    gpu::note_return();
    pop();
    pop();
  }
  for (std::uint32_t id = 1; id <= 20; ++id) ran(id, kernels[id - 1].first, kernels[id - 1].second);
}

void stuck() {
  push("solve");
  launch(1, "finishes");
  launch(2, "fails_to_launch", outcome::failed);
  launch(3, "_Z5spinsPd");
  launch(4, "queued_behind");
  ran(1, now(), now() + 1000);
  gpu::note_collected({now(), 0});
  _exit(0);
}

void taken_by_another_tool() {
  push("solve");
  launch(1, "f");
  launch(2, "f");
  pop();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2 || !attach()) return 1;
  std::string const script = argv[1];
  if (script == "starved") {  // CUDA starts inside these.
    start(nullptr, "job");
    push("main");
  }
  gpu::note_start("");
  if (script == "mixed") mixed_work();
  if (script == "window") around_a_window();
  if (script == "other_threads") other_threads();
  if (script == "starved") starved();
  if (script == "taken") taken_by_another_tool();
  if (script == "stuck") stuck();
  gpu::note_collected({now(), now()}, /*is_last=*/true);
}
