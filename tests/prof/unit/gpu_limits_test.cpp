#include "model/gpu_limits.hpp"

#include <gtest/gtest.h>

#include <functional>

#include "simulated_gpu.hpp"
#include "terminal/findings.hpp"

namespace x3d2::prof::simulated {
namespace {

// Each finding up to its first comma.
std::string diagnosis(machine& gpu) {
  gpu.finish();
  std::string all;
  for (gpu_limit const& each : find_gpu_limits(gpu.as_profile())) {
    std::string const text = finding_text(each);
    all += (all.empty() ? "" : "; ") + text.substr(0, text.find(','));
  }
  return all;
}

void repeat(int times, std::function<void()> const& body) {
  for (int index = 0; index < times; ++index) body();
}

void steps(machine& gpu, std::function<void()> const& body, int times = 100) {
  repeat(times, [&] {
    gpu.in("step", [&] {
      body();
      gpu.blocking();
    });
  });
}

void upload(machine& gpu, std::uint64_t time, std::uint64_t bytes = 1U << 24) {
  gpu.call("cuMemcpyHtoD", [&] {
    gpu.run(time, kind::copy).pageable_bytes = bytes;
    gpu.block();
  });
}

TEST(gpu_limits, name_the_range_that_starves_the_gpu_and_not_a_longer_one_that_it_hides) {
  machine gpu;
  steps(gpu, [&] {
    gpu.compute("read", 3000);
    gpu.launch(6000);
    gpu.compute("log", 5000);
  });
  EXPECT_EQ(diagnosis(gpu), "GPU idle: in read");
  EXPECT_EQ(find_gpu_limits(gpu.as_profile())[0].ns, 99 * 3000e3);
}

TEST(gpu_limits, come_in_the_order_of_their_cost) {
  machine gpu;
  steps(gpu, [&] {
    gpu.in("scratch", [&] { gpu.blocking("cuMemAlloc", 1000); });
    gpu.in("send", [&] { upload(gpu, 4000); });
    gpu.compute("read", 2000);
    gpu.in("relax", [&] { repeat(750, [&] { gpu.launch(1); }); });
    gpu.in("scratch", [&] { gpu.blocking("cuMemFree", 500); });
  });
  EXPECT_EQ(diagnosis(gpu),
            "Pageable copies: in send; Launch-bound: in relax; GPU idle: in read; "
            "Allocations: in scratch");
}

TEST(gpu_limits, add_up_small_costs_in_the_range_around_them) {
  machine gpu;
  steps(gpu, [&] {
    for (int part = 0; part < 20; ++part) gpu.compute(std::to_string(part), 200);
    gpu.launch(4000);
  });
  EXPECT_EQ(diagnosis(gpu), "GPU idle: in step");
}

TEST(gpu_limits, tell_short_host_work_from_launching) {
  machine starved, python;
  steps(
      starved,
      [&] {
        starved.compute("read", 100);
        starved.launch(100);
      },
      1000);
  EXPECT_EQ(diagnosis(starved), "GPU idle: in read");
  steps(python, [&] {
    repeat(100, [&] {
      python.pass(80);
      python.launch(3);
    });
  });
  EXPECT_EQ(diagnosis(python), "Launch-bound: in step");
}

TEST(gpu_limits, are_found_in_a_loop_without_a_range_for_each_round) {
  machine in_one, in_none;
  auto const starve = [](machine& gpu) {
    gpu.pass(3000);
    gpu.launch(3000);
    gpu.blocking();
  };
  in_one.in("train", [&] { repeat(100, [&] { starve(in_one); }); });
  repeat(100, [&] { starve(in_none); });
  EXPECT_EQ(diagnosis(in_one), "GPU idle: in train");
  EXPECT_EQ(diagnosis(in_none), "GPU idle: outside any range");
}

TEST(gpu_limits, leave_out_what_happens_once) {
  auto const tune = [](machine& gpu) {
    repeat(200, [&] {
      gpu.compute("pass", 5000);
      gpu.launch(10);
    });
  };
  machine in_first_step, loads_weights, in_warm_up, saves;
  bool is_first = true;
  steps(in_first_step, [&] {
    if (std::exchange(is_first, false)) tune(in_first_step);
    in_first_step.launch(1000);
  });
  EXPECT_EQ(diagnosis(in_first_step), "");

  repeat(50, [&] { loads_weights.in("layer", [&] { upload(loads_weights, 5000); }); });
  steps(loads_weights, [&] { loads_weights.launch(1000); });
  EXPECT_EQ(diagnosis(loads_weights), "");

  repeat(200, [&] {
    in_warm_up.compute("pass", 5000);
    in_warm_up.call("cuModuleLoadData", [] {});
    in_warm_up.launch(10);
  });
  steps(in_warm_up, [&] { in_warm_up.launch(1000); });
  EXPECT_EQ(diagnosis(in_warm_up), "");

  steps(saves, [&] { saves.launch(1000); });
  saves.in("save", [&] { repeat(50, [&] { upload(saves, 5000); }); });
  EXPECT_EQ(diagnosis(saves), "");
}

TEST(gpu_limits, do_not_blame_the_host_while_another_process_has_the_gpu) {
  machine gpu;
  steps(gpu, [&] {
    gpu.gpu_free_ns = gpu.now_ns + 5000 * us;
    gpu.launch(1000);
    gpu.compute("log", 4000);
  });
  EXPECT_EQ(diagnosis(gpu), "");
  EXPECT_EQ(gpu["log"].idle_ns, 4000 * us * 99);
}

TEST(gpu_limits, are_not_costs_that_their_cure_would_leave) {
  machine scalars, hidden, grows, long_kernels;
  steps(
      scalars,
      [&] {
        scalars.launch(50);
        upload(scalars, 20, 8);
      },
      2000);
  EXPECT_EQ(diagnosis(scalars), "");

  steps(hidden, [&] {
    hidden.launch(6000);
    std::uint64_t const kernel_end_ns = std::exchange(hidden.gpu_free_ns, 0);  // Another stream.
    upload(hidden, 5000);
    hidden.gpu_free_ns = kernel_end_ns;
  });
  EXPECT_EQ(diagnosis(hidden), "");

  steps(grows, [&] {
    grows.blocking("cuMemAlloc", 1000);
    grows.launch(1000);
  });
  EXPECT_EQ(diagnosis(grows), "");

  steps(
      long_kernels, [&] { long_kernels.launch(35); }, 5000);
  EXPECT_EQ(diagnosis(long_kernels), "");
}

}  // namespace
}  // namespace x3d2::prof::simulated
