// One range around one small call, ours beside its peers. overhead_report.py makes the table.
//   overhead [--tool] [--count | Google Benchmark's options]
// --tool attaches a tool that does nothing. --count runs each loop once, for callgrind.
#include <x3d2/nvtx.hpp>
#include <x3d2/nvtx/format.hpp>

#include "../support/counting_tool.hpp"

#include <benchmark/benchmark.h>
#if defined(HAS_NVIDIAS_WRAPPER)
#include <nvtx3/nvtx3.hpp>
#endif

#include <cstdio>
#include <string>
#include <string_view>

extern "C" {
void small_call(long value);
void c_push_and_pop(long count);
void fortran_push_and_pop(long count);
void fortran_range(long count);
void fortran_compat(long count);
}

namespace {

namespace nvtx = x3d2::nvtx;

struct io {
  static constexpr char const* name = "io";
};

std::string const run_time_name = "loop2";

struct loop {
  char const* name;
  void (*run)(long count);
};

// clang-format off
#define LOOP(name, before, after)          \
  loop{name, [](long count) {              \
    for (long i = 0; i < count; ++i) {     \
      before;                              \
      small_call(i);                       \
      after;                               \
    }                                      \
  }}
// clang-format on

void hand_registered(long count) {
  static auto* const domain = nvtxDomainCreateA("io");
  static auto* const name = nvtxDomainRegisterStringA(domain, "write");
  nvtxEventAttributes_t event{};
  event.version = NVTX_VERSION;
  event.size = sizeof event;
  event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  event.message.registered = name;
  auto* const in = domain;
  for (long i = 0; i < count; ++i) {
    nvtxDomainRangePushEx(in, &event);
    small_call(i);
    nvtxDomainRangePop(in);
  }
}

loop const loops[] = {
    LOOP("no range", , ),
    LOOP("scoped_range", nvtx::scoped_range range{"loop1"}, ),
    LOOP("scoped_range_in, with a payload",
         nvtx::scoped_range_in<io> range("write", nvtx::payload{i}), ),
    LOOP("X3D2_NVTX_RANGE", X3D2_NVTX_RANGE("loop1"), ),
    // NOLINTNEXTLINE(bugprone-lambda-function-name): any name will do
    LOOP("X3D2_NVTX_FUNC_RANGE_IN", X3D2_NVTX_FUNC_RANGE_IN(io), ),
    LOOP("X3D2_NVTX_QUALIFIED_FUNC_RANGE", X3D2_NVTX_QUALIFIED_FUNC_RANGE(), ),
    LOOP("scoped_range, named by a std::string", nvtx::scoped_range range{run_time_name}, ),
    LOOP("X3D2_NVTX_RANGE_FMT", X3D2_NVTX_RANGE_FMT("iter {}", i), ),
    LOOP("async_range", nvtx::async_range range{"loop1"}, ),
    LOOP("push and pop", nvtx::push("loop1"), nvtx::pop()),
    loop{"C: x3d2_nvtx_push and x3d2_nvtx_pop", c_push_and_pop},
#if defined(HAS_FORTRAN)
    loop{"Fortran: nvtx_push and nvtx_pop", fortran_push_and_pop},
    loop{"Fortran: nvtx_range", fortran_range},
    loop{"Fortran: nvtxStartRange and nvtxEndRange", fortran_compat},
#endif
    LOOP("Plain NVTX, with plain text", nvtxRangePushA("loop1"), nvtxRangePop()),
    loop{"Plain NVTX, registered by hand", hand_registered},
#if defined(HAS_NVIDIAS_WRAPPER)
    LOOP("nvtx3::scoped_range", nvtx3::scoped_range range{"loop1"}, ),
    LOOP("NVTX3_FUNC_RANGE_IN", NVTX3_FUNC_RANGE_IN(io), ),
#endif
};

}  // namespace

extern "C" __attribute__((noinline)) void counted(void (*run)(long), long count) {
  run(count);
  benchmark::ClobberMemory();
}

int main(int argc, char** argv) {
  constexpr long batch = 10000;
  benchmark::Initialize(&argc, argv);
  bool counting = false;
  for (int at = 1; at < argc; ++at) {
    std::string_view const option = argv[at];
    if (option == "--tool") {
      counting_tool::attach_idle();
    } else if (option == "--count") {
      counting = true;
    } else {
      return std::fprintf(stderr, "overhead: unknown option %s\n", argv[at]), 2;
    }
  }

  for (loop const& each : loops) {
    each.run(1);
    if (counting) {
      std::printf("%ld %s\n", batch, each.name);
      counted(each.run, batch);
    } else {
      auto const timed = [&each](benchmark::State& state) {
        while (state.KeepRunningBatch(batch)) each.run(batch);
      };
      benchmark::RegisterBenchmark(each.name, timed)->Threads(1)->Threads(2);
    }
  }
  if (!counting) benchmark::RunSpecifiedBenchmarks();
}
