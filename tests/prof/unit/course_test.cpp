#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <random>

#include "formats/course_text.hpp"
#include "formats/numbers.hpp"
#include "model/rate.hpp"
#include "model/slower_over_time.hpp"

namespace x3d2::prof::course_test {

constexpr double ms = 1e6;

void add_call(course& to, std::uint64_t end_ns, std::uint64_t ns, std::uint64_t queued_ns = 0) {
  to.add(end_ns, course_grid::least_width_log2, {1, ns, queued_ns});
}

TEST(course, is_the_same_however_its_calls_are_split_and_ordered) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937_64 random{seed};
    std::uint64_t const begin = random() % (1ULL << 40), span = 1ULL << (random() % 44);
    std::map<std::uint64_t, std::uint64_t> calls;
    std::array<course, 3> parts;
    for (int call = 0; call < 60; ++call) {
      std::uint64_t const end_ns = begin + random() % span, ns = 1 + random() % 1000;
      calls[end_ns] += ns;
      add_call(parts[random() % parts.size()], end_ns, ns);
    }
    course forward, backward;
    for (std::size_t part = 0; part < parts.size(); ++part) {
      forward.add(parts[part]);
      backward.add(parts[parts.size() - 1 - part]);
    }
    ASSERT_EQ(course_text(forward), course_text(backward));
    ASSERT_EQ(course_text(*parse_course(course_text(forward))), course_text(forward));

    ASSERT_LE(forward.size(), course_grid::capacity);
    ASSERT_TRUE(forward.size() > course_grid::capacity / 2 || forward.slice_ns() == 1U << 20);
    std::vector<std::uint64_t> expected(forward.size());
    for (auto const& [end_ns, ns] : calls) {
      expected.at((end_ns - forward.begin_ns()) / forward.slice_ns()) += ns;
    }
    for (std::size_t index = 0; index < forward.size(); ++index) {
      ASSERT_EQ(forward[index].total_ns, expected[index]);
    }
    ASSERT_EQ(forward.sum().calls, 60U);
  }
}

TEST(course, has_a_fixed_text_and_refuses_a_damaged_one) {
  course made;
  add_call(made, 3 << 20, 40);
  add_call(made, (3 << 20) + 5, 2);
  add_call(made, 5 << 20, 70, 9);
  EXPECT_EQ(course_text(made), "1048576 3 2:42 0:0 1:70:9");
  for (char const* text : {"", "1048576", "0 0 1:1", "1000 0 1:1", "1048576 0 1", "1048576 0 1:-1",
                           "1048576 0 1:1:", "1048576 0 1:1:1:1", "1048576 17592186044416 1:1"}) {
    EXPECT_FALSE(parse_course(text)) << text;
  }
  EXPECT_EQ(parse_course("9223372036854775808 0 1:1 1:1")->size(), 2U);
}

struct call {
  double ns;
  double queued_ns = 0;
};

// Takes how far through its calls the run is, from 0 to 1.
using pace = std::function<call(double)>;

// A loop whose steps each have one call of `work`, and a millisecond more.
profile run_of(int calls, pace const& work) {
  profile made;
  std::size_t const step = made.tree.find_or_add(row_tree::root, kind::push_pop, {"", "step"});
  std::size_t const inner = made.tree.find_or_add(step, kind::push_pop, {"", "work"});
  for (int number = 0; number < calls; ++number) {
    auto const [own_ns, queued_ns] = work(static_cast<double>(number) / calls);
    auto const ns = static_cast<std::uint64_t>(own_ns + queued_ns);
    auto const queued = static_cast<std::uint64_t>(queued_ns);
    made.run.duration_ns += ns + 1'000'000;
    made.tree.rows[inner].measured.add_open(ns);
    made.tree.rows[step].measured.add_open(ns + 1'000'000);
    add_call(made.tree.rows[inner].measured.over_time, made.run.duration_ns, ns, queued);
    add_call(made.tree.rows[step].measured.over_time, made.run.duration_ns, ns + 1'000'000, queued);
  }
  return made;
}

class slower : public testing::Test {
 protected:
  double noise(double sigma) { return std::lognormal_distribution<>{0, sigma}(random_); }
  double chance() { return std::uniform_real_distribution<>{}(random_); }

  /// In how many of 100 runs, of 12 to 1,500 calls, anything is found.
  int alarms(pace const& work) {
    int found = 0;
    for (int run = 0; run < 100; ++run) {
      int const calls = static_cast<int>(12 * std::pow(1.05, run));
      found += !find_slower_over_time(run_of(calls, work)).empty();
    }
    return found;
  }

 private:
  std::mt19937 random_{13};
};

TEST_F(slower, names_the_inner_range_that_grows_with_its_first_and_last_times) {
  auto const found = find_slower_over_time(
      run_of(400, [&](double done) { return call{(4 + 8 * done) * ms * noise(0.1)}; }));
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].range.name, "work");
  EXPECT_NEAR(found[0].first_ns, 4 * ms, 0.5 * ms);
  EXPECT_NEAR(found[0].last_ns, 12 * ms, 0.8 * ms);
  EXPECT_NEAR(found[0].lost_ns, 1600 * ms, 200 * ms);
  EXPECT_FALSE(found[0].jump_ns);
}

TEST_F(slower, says_when_a_jump_came) {
  auto const found = find_slower_over_time(
      run_of(400, [&](double done) { return call{(done < 0.5 ? 4 : 12) * ms * noise(0.1)}; }));
  ASSERT_EQ(found.size(), 1U);
  EXPECT_NEAR(static_cast<double>(found[0].jump_ns.value_or(0)), 1000 * ms, 270 * ms);
}

TEST_F(slower, sees_growth_of_any_shape_through_noise_a_busy_machine_and_a_slow_first_call) {
  EXPECT_EQ(alarms([&](double done) { return call{(10 + 20 * done) * ms}; }), 100);
  EXPECT_EQ(alarms([&](double done) { return call{(10 + 90 * done * done) * ms}; }), 100);
  EXPECT_GE(
      alarms([&](double done) { return call{(10 + 60 * std::min(done, 0.8)) * ms * noise(0.02)}; }),
      90);
  EXPECT_GE(alarms([&](double done) { return call{(10 + 10 * done) * ms * noise(0.05)}; }), 95);
  EXPECT_GE(alarms([&](double done) { return call{(10 + 30 * done) * ms * noise(0.3)}; }), 70);
  EXPECT_GE(alarms([&](double done) { return call{(done == 0 ? 900 : 10 + 30 * done) * ms}; }), 95);
  EXPECT_EQ(alarms([&](double done) {
              return call{(10 + 30 * done) * ms, 20 * ms * chance()};
            }),
            100);
}

TEST_F(slower, is_silent_on_a_steady_range_and_on_noise) {
  for (double const sigma : {0.0, 0.1, 0.5, 1.0, 1.5}) {
    EXPECT_EQ(alarms([&](double) { return call{10 * ms * noise(sigma)}; }), 0) << sigma;
  }
  EXPECT_EQ(alarms([&](double) { return call{(chance() < 0.03 ? 500 : 10) * ms}; }), 0);
}

TEST_F(slower, is_silent_on_an_odd_first_or_last_call_and_on_a_passing_spell) {
  for (double const first_ms : {0.001, 50.0, 5000.0}) {
    EXPECT_EQ(alarms([&](double done) { return call{(done == 0 ? first_ms : 10) * ms}; }), 0);
  }
  EXPECT_EQ(alarms([&](double done) { return call{(done > 0.999 ? 5000 : 10) * ms}; }), 0);
  EXPECT_EQ(alarms([&](double done) { return call{(done > 0.5 && done < 0.7 ? 40 : 10) * ms}; }),
            0);
  EXPECT_EQ(alarms([&](double done) { return call{(40 - 30 * done) * ms}; }), 0);
}

TEST_F(slower, is_silent_on_a_machine_that_grows_busy) {
  EXPECT_EQ(alarms([&](double done) { return call{10 * ms, 40 * ms * done * noise(0.3)}; }), 0);
  EXPECT_EQ(alarms([&](double done) { return call{10 * ms, done < 0.5 ? 0 : 30 * ms}; }), 0);
  // A neighbour on the same core, which the scheduler does not see.
  EXPECT_EQ(alarms([&](double done) { return call{(done < 0.5 ? 10 : 16) * ms * noise(0.03)}; }),
            0);
}

TEST_F(slower, is_silent_on_what_the_run_does_not_feel_and_on_waits_in_mpi) {
  profile grows = run_of(400, [&](double done) { return call{(4 + 8 * done) * ms}; });
  grows.tree.rows[1].id = {"MPI", "MPI_Wait"};
  EXPECT_EQ(find_slower_over_time(grows).at(0).range.name, "step");
  EXPECT_TRUE(find_slower_over_time(grows).at(0).waits_in_mpi);
  profile busy = grows;
  busy.run.scheduled = {busy.run.duration_ns, busy.run.duration_ns};
  EXPECT_TRUE(find_slower_over_time(busy).empty());
  grows.run.duration_ns *= 20;
  EXPECT_TRUE(find_slower_over_time(grows).empty());
}

TEST_F(slower, names_work_that_grows_before_the_longer_wait_for_it) {
  profile job = run_of(400, [&](double done) { return call{(4 + 8 * done) * ms}; });
  job.tree.rows[0].id.name = "particles";
  profile waits = run_of(400, [&](double done) { return call{(1 + 14 * done) * ms}; });
  waits.tree.rows[1].id = {"MPI", "MPI_Barrier"};
  job.tree.merge(waits.tree);
  auto const found = find_slower_over_time(job);
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0].range.name + ' ' + found[1].range.name, "work step");
  EXPECT_TRUE(!found[0].waits_in_mpi && found[1].waits_in_mpi);
}

TEST_F(slower, is_silent_when_quick_ranks_finish_before_a_slow_one) {
  auto const job_of = [](pace const& quick, pace const& slow) {
    profile job = run_of(200, slow);
    for (int rank = 1; rank < 3; ++rank) job.tree.merge(run_of(200, quick).tree);
    job.ranks.resize(3);
    return job;
  };
  pace const grows = [](double done) { return call{(10 + 20 * done) * ms}; };
  EXPECT_EQ(find_slower_over_time(job_of(grows, grows)).size(), 1U);
  EXPECT_TRUE(find_slower_over_time(job_of([](double) { return call{10 * ms}; },
                                           [](double) { return call{40 * ms}; }))
                  .empty());
}

TEST_F(slower, is_silent_when_a_slower_caller_starts_later) {
  profile made = run_of(2000, [](double) { return call{1 * ms}; });
  statistics late;
  for (std::uint64_t end_ms = 2000; end_ms < 4000; end_ms += 10) {
    late.add_call(10'000'000);
    add_call(late.over_time, end_ms * 1'000'000, 10'000'000);
  }
  statistics& all = made.tree.rows[1].measured;
  for (int caller = 0; caller < 8; ++caller) all.add(late);
  EXPECT_TRUE(find_slower_over_time(made).empty());
  all.slower_callers_ns = 0;
  EXPECT_EQ(find_slower_over_time(made).size(), 1U) << "the same calls, by one caller";
}

statistics moved(double amount, unit of, std::uint64_t host_ns) {
  statistics made;
  made.count = 1;
  made.total_ns = host_ns;
  made.payload.add(amount, 0);
  made.units.add(of);
  return made;
}

std::string rate_shown(statistics const& measured, kind of = kind::push_pop) {
  auto const found = rate_of(of, measured);
  return !found ? "" : rate_text(*found) + (found->over_gpu_time ? " GPU" : " host");
}

TEST(rate, has_three_digits_and_a_decimal_prefix) {
  EXPECT_EQ(rate_shown(moved(4.93e6, unit::bytes, 1'000'000)), "4.93 GB/s host");
  EXPECT_EQ(rate_shown(moved(999.6, unit::bytes, 1'000'000'000)), "1.00 kB/s host");
  EXPECT_EQ(rate_shown(moved(51'200, unit::flops, 1)), "51.2 TFLOP/s host");
  EXPECT_EQ(rate_shown(moved(0, unit::bytes, 5)), "0.00 B/s host");
  EXPECT_EQ(rate_shown(moved(800, unit::none, 1), kind::copy), "800 GB/s GPU");
}

TEST(rate, is_over_gpu_time_where_the_gpu_sets_the_pace) {
  statistics launch = moved(1e6, unit::bytes, 5'000);
  launch.gpu.kernel_ns = 1'000'000;
  EXPECT_EQ(rate_shown(launch), "1.00 GB/s GPU");
  launch.total_ns = 10'000'000;
  EXPECT_EQ(rate_shown(launch), "100 MB/s host");
  launch.gpu.wait_ns = 9'900'000;  // For earlier kernels too.
  EXPECT_EQ(rate_shown(launch), "1.00 GB/s GPU");
}

TEST(rate, needs_one_unit_on_every_finished_call) {
  statistics mixed = moved(1, unit::bytes, 1), partial = mixed, hung = mixed;
  mixed.add(moved(1, unit::flops, 1));
  ++partial.count;
  EXPECT_EQ(rate_shown(mixed) + rate_shown(partial) + rate_shown(moved(1, unit::none, 1)) +
                rate_shown(moved(NAN, unit::bytes, 1)) + rate_shown(moved(1, unit::bytes, 0)),
            "");
  add_call(hung.over_time, 0, 1);
  hung.add_open(1'000'000);
  EXPECT_EQ(rate_shown(hung), "1.00 GB/s host");
}

}  // namespace x3d2::prof::course_test
