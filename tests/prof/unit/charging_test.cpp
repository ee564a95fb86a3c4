#include <gtest/gtest.h>

#include "simulated_gpu.hpp"

namespace x3d2::prof::simulated {
namespace {

// As in a real run, the GPU has done some work, and each function has been called on an idle GPU.
void warm_up(machine& gpu) {
  gpu.launch(1);
  gpu.blocking();
  gpu.launch(1);
  gpu.blocking();
}

TEST(gpu_wait, is_any_call_that_lasts_until_earlier_work_ends) {
  machine gpu;
  warm_up(gpu);
  gpu.blocking("cuMemFreeHost", 500);
  for (char const* function : {"cuMemFreeHost", "cuOfALaterRelease"}) {
    gpu.launch(9000);
    gpu.in(function, [&] { gpu.blocking(function, 500); });
  }
  gpu.finish();
  EXPECT_EQ(gpu["cuMemFreeHost"].wait_ns, 9000 * us);
  EXPECT_EQ(gpu["cuOfALaterRelease"].wait_ns, 9000 * us);
}

TEST(gpu_wait, is_not_a_slow_call_beside_a_kernel_nor_one_on_an_idle_gpu) {
  machine gpu;
  warm_up(gpu);
  gpu.in("all", [&] {
    gpu.blocking("cuCtxSynchronize", 300);
    gpu.launch(50'000);
    gpu.call("cuMemAlloc", [&] { gpu.pass(2000); });
  });
  gpu.finish();
  EXPECT_EQ(gpu["all"].wait_ns, 0U);
}

TEST(gpu_wait, survives_a_first_call_that_started_cuda_and_a_gpu_clock_that_is_ahead) {
  machine gpu;
  gpu.blocking("cuMemFree", 200'000);
  gpu.launch(9000);
  gpu.held.back().end_ns += 30 * us;
  gpu.in("free", [&] { gpu.blocking("cuMemFree"); });
  gpu.finish();
  EXPECT_EQ(gpu["free"].wait_ns, 9000 * us);
}

TEST(gpu_wait, includes_the_calls_own_work_unless_that_is_a_graph) {
  machine gpu;
  warm_up(gpu);
  auto const runs_inside = [&] {
    gpu.pass(5);
    gpu.run(4000);
    gpu.block();
  };
  gpu.in("blocking", [&] { gpu.call("cuLaunchKernel", runs_inside); });
  gpu.in("graph", [&] { gpu.call("cuGraphLaunch", runs_inside, 7); });
  gpu.finish();
  EXPECT_EQ(gpu["blocking"].wait_ns, 4000 * us);
  EXPECT_EQ(gpu["graph"].wait_ns, 0U);
}

TEST(gpu_wait, on_a_full_queue_leaves_out_what_the_call_always_costs) {
  machine gpu;
  warm_up(gpu);
  auto const launch_graph = [&](std::uint64_t time) {
    gpu.call(
        "cuGraphLaunch",
        [&] {
          gpu.pass(time);
          for (int node = 0; node < 50; ++node) gpu.run(400);
        },
        7);
  };
  launch_graph(1000);
  gpu.in("has_room", [&] { launch_graph(1100); });
  gpu.in("is_full", [&] { launch_graph(20'000); });
  gpu.finish();
  EXPECT_EQ(gpu["has_room"].wait_ns, 0U);
  EXPECT_EQ(gpu["is_full"].wait_ns, 19'000 * us);
}

TEST(gpu_wait, is_not_shortened_by_a_few_held_calls_in_which_no_work_ended) {
  machine gpu;
  warm_up(gpu);
  auto const record_event = [&](std::uint64_t time) {
    gpu.call("cuEventRecord", [&] { gpu.pass(time); });
  };
  record_event(5);
  gpu.launch(1000);
  for (int call = 0; call < 5; ++call) record_event(50);
  gpu.launch(1000);
  gpu.in("is_full", [&] { record_event(1000); });
  gpu.finish();
  EXPECT_NEAR(static_cast<double>(gpu["is_full"].wait_ns), 995 * us, 3 * us);
}

TEST(gpu_wait, is_polling_until_ready_and_not_a_look_between_pieces_of_work) {
  machine gpu;
  warm_up(gpu);
  auto const poll_until_ready = [&](auto between) {
    gpu.launch(100'000);
    for (; gpu.now_ns < gpu.gpu_free_ns; between()) {
      gpu.call(
          "cuStreamQuery", [] {}, 0, outcome::not_ready);
    }
    gpu.call("cuStreamQuery", [] {});
  };
  gpu.in("spins", [&] { poll_until_ready([&] { gpu.pass(30); }); });
  gpu.in("works_in_ranges", [&] { poll_until_ready([&] { gpu.compute("piece", 30); }); });
  gpu.in("works_for_long", [&] { poll_until_ready([&] { gpu.pass(20'000); }); });
  gpu.finish();
  EXPECT_EQ(gpu["spins"].wait_ns, 100'000 * us);
  EXPECT_EQ(gpu["works_in_ranges"].wait_ns + gpu["works_for_long"].wait_ns, 0U);
}

TEST(gpu_idle, goes_to_the_thread_that_ends_the_gap_or_else_to_the_main_thread) {
  machine gpu;
  warm_up(gpu);
  gpu.in("main", [&] {
    gpu.thread = 1;
    gpu.compute("bystander", 1000);
    gpu.thread = 2;
    gpu.launch(10);  // It has no range.
    gpu.blocking();
    gpu.thread = 3;
    gpu.compute("feeder", 4000);
    gpu.launch(10);
    gpu.thread = 0;
  });
  gpu.finish();
  EXPECT_EQ(gpu["bystander"].idle_ns, 0U);
  EXPECT_EQ(gpu["feeder"].idle_ns, 4000 * us);
  EXPECT_EQ(gpu["main"].idle_ns, 1010 * us);
  EXPECT_EQ(gpu["main"].wait_ns, 0U);
}

TEST(gpu_idle, lies_between_the_first_work_and_the_last_and_counts_for_start_end_ranges) {
  machine gpu;
  gpu.compute("before", 1000);
  warm_up(gpu);
  gpu.start_or_end("request", step::type::started);
  gpu.compute("between", 2000);
  gpu.start_or_end("request", step::type::ended);
  gpu.launch(1);
  gpu.compute("after", 1000);
  gpu.finish();
  EXPECT_EQ(gpu["before"].idle_ns + gpu["after"].idle_ns, 0U);
  EXPECT_EQ(gpu["between"].idle_ns, 2000 * us);
  EXPECT_EQ(gpu["request"].idle_ns, 2000 * us);
}

// The truth is counted one microsecond at a time.
TEST(gpu_idle, is_exact_however_late_and_out_of_order_the_records_come) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    std::mt19937 random{seed};
    machine gpu;
    std::vector<int> open(1, -1);
    std::vector<bool> busy(100'000);
    for (int round = 0; round < 300; ++round) {
      auto const which = static_cast<int>(random() % 3);
      gpu.in(std::to_string(which), [&] {
        gpu.pass(random() % 60);
        if (random() % 2 == 0) return;
        gpu.gpu_free_ns = gpu.now_ns + random() % 50 * us;  // As on many streams.
        gpu.launch(1 + random() % 80);
        for (auto ns = gpu.held.back().begin_ns; ns < gpu.gpu_free_ns; ns += us)
          busy[ns / us] = true;
      });
      open.resize(gpu.now_ns / us, which);
      std::shuffle(gpu.held.begin(), gpu.held.end(), random);
      for (; !gpu.held.empty() && random() % 3 == 0; gpu.held.pop_back())
        gpu.rules.add(gpu.held.back());
      gpu.rules.settle(gpu.now_ns);
    }
    gpu.finish();
    auto const first =
        static_cast<std::size_t>(std::find(busy.begin(), busy.end(), true) - busy.begin());
    auto const end =
        static_cast<std::size_t>(busy.rend() - std::find(busy.rbegin(), busy.rend(), true));
    open.resize(end, -1);
    std::map<int, std::uint64_t> idle_ns;
    std::uint64_t busy_ns = 0;
    for (std::size_t time = first; time < end; ++time)
      (busy[time] ? busy_ns : idle_ns[open[time]]) += us;
    for (int which = 0; which < 3; ++which) {
      EXPECT_EQ(gpu[std::to_string(which)].idle_ns, idle_ns[which]) << "seed " << seed;
    }
    EXPECT_EQ(gpu.totals.use.busy_ns, busy_ns);
    EXPECT_EQ(gpu.totals.use.idle_ns, (end - first) * us - busy_ns);
  }
}

TEST(gpu_idle, is_not_charged_once_a_kernel_has_gone_missing) {
  machine gpu;
  warm_up(gpu);
  gpu.launch(5000);
  gpu.held.pop_back();
  gpu.compute("hidden", 4000);
  gpu.launch(1);
  gpu.finish();
  EXPECT_EQ(gpu["hidden"].idle_ns, 0U);
  EXPECT_EQ(gpu.totals.lost.unreported, 1U);
}

TEST(gpu_idle, is_left_out_and_counted_where_too_many_events_come_before_a_record) {
  machine gpu;
  warm_up(gpu);
  gpu.deliver();
  gpu.launch(600'000);
  for (std::size_t index = 0; index <= charging::waiting_steps / 2; ++index) gpu.compute("tick", 1);
  gpu.rules.settle(gpu.now_ns);
  gpu.blocking();
  gpu.deliver();
  gpu.rules.settle(gpu.now_ns);
  gpu.compute("later", 3000);
  gpu.launch(1);
  gpu.finish();
  EXPECT_EQ(gpu.totals.lost.unjudged, 1U);
  EXPECT_EQ(gpu["tick"].idle_ns, 0U);
  EXPECT_EQ(gpu["later"].idle_ns, 3000 * us);
}

TEST(gpu_work, of_a_very_old_launch_is_in_no_range) {
  machine gpu;
  gpu.id = UINT32_MAX - 2;
  gpu.in("forgotten", [&] { gpu.call("cuMemcpyAsync", [&] { gpu.run(1, kind::copy); }); });
  gpu.in("late", [&] { gpu.call("cuMemcpyAsync", [&] { gpu.run(20, kind::copy); }); });
  for (std::size_t later = 1; later < charging::remembered_launches; ++later) {
    gpu.call("cuMemcpyAsync", [] {});
  }
  gpu.rules.collected = {gpu.now_ns, gpu.now_ns};
  gpu.rules.settle(gpu.now_ns);
  gpu.finish();
  EXPECT_EQ(gpu["forgotten"].copy_ns, 0U);
  EXPECT_EQ(gpu["late"].copy_ns, 20 * us);
  EXPECT_EQ(gpu.totals.lost.unmatched, 1U);
}

TEST(gpu_work, in_a_conditional_node_belongs_to_the_last_launch_of_its_graph) {
  machine gpu;
  for (auto const& each : {std::pair{"first", 30U}, {"another", 40U}, {"again", 30U}}) {
    gpu.in(each.first, [&] {
      gpu.call(
          "cuGraphLaunch", [&] { gpu.pass(100); }, each.second);
    });
  }
  gpu.held = {{0, kind::kernel, 110 * us, 111 * us, 0, 30},
              {0, kind::kernel, 120 * us, 122 * us, 0, 40},
              {0, kind::kernel, 210 * us, 214 * us, 0, 30}};
  gpu.finish();
  EXPECT_EQ(gpu["first"].kernel_ns, us);
  EXPECT_EQ(gpu["another"].kernel_ns, 2 * us);
  EXPECT_EQ(gpu["again"].kernel_ns, 4 * us);
}

TEST(gpu_memory, of_a_range_is_the_most_that_the_process_held_meanwhile) {
  machine gpu;
  auto const change = [&](std::uint64_t address, std::uint64_t bytes, bool is_release) {
    gpu.pass(1);
    gpu.rules.add(charging::memory_change{0, gpu.now_ns, address, bytes, is_release});
    gpu.pass(1);
  };
  change(1, 100, false);
  change(9, 50, true);  // From before tracing began.
  gpu.in("outer", [&] {
    gpu.in("large", [&] {
      change(2, 400, false);
      change(2, 400, true);
    });
    gpu.compute("plain", 1);
  });
  gpu.finish();
  EXPECT_EQ(gpu["large"].peak_bytes, 500U);
  EXPECT_EQ(gpu["outer"].peak_bytes, 500U);
  EXPECT_EQ(gpu["plain"].peak_bytes, 100U);
  EXPECT_EQ(gpu.totals.peak_bytes, 500U);
}

}  // namespace
}  // namespace x3d2::prof::simulated
