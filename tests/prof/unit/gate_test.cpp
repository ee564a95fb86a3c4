#include <gtest/gtest.h>

#include "model/gate.hpp"
#include "random_profile.hpp"
#include "timed_rows.hpp"

namespace x3d2::prof::test {
namespace {

constexpr double ms = 1e6;

// A run of 500 equal calls, one of which also lost `stolen_ms` to other programs.
profile run_of(double work_ms, double stolen_ms = 0) {
  profile made;
  made.run.end = {ending::way::exited, 0};
  made.run.duration_ns = static_cast<std::uint64_t>((work_ms + stolen_ms) * ms);
  for (int call = 0; call < 500; ++call) {
    add_call(made.tree, {"step"},
             static_cast<std::uint64_t>((work_ms / 500 + (call == 0 ? stolen_ms : 0)) * ms));
  }
  return made;
}

verdict gate(experiment const& before, experiment const& after) {
  return judge(compare(before, after, false), compare(before, after, true), 10);
}

// The share of all the ways to deal the values to the two sides that favour `after` as much.
double chance_by_counting(std::vector<double> const& values, unsigned after) {
  auto const rank_sum = [&](unsigned chosen) {
    int sum = 0;
    for (std::size_t index = 0; index < values.size(); ++index) {
      if (chosen >> index & 1U) sum += static_cast<int>(index);
    }
    return sum;
  };
  double ways = 0, as_high = 0;
  for (unsigned chosen = 0; chosen < 1U << values.size(); ++chosen) {
    if (__builtin_popcount(chosen) != __builtin_popcount(after)) continue;
    ++ways;
    as_high += rank_sum(chosen) >= rank_sum(after);
  }
  return as_high / ways;
}

TEST(repeats, the_rank_test_agrees_with_counting_every_order) {
  std::vector<double> const values{1, 2, 3, 4, 5, 6, 7, 8, 9};
  for (unsigned after = 1; after + 1 < 1U << values.size(); ++after) {
    std::array<std::vector<double>, 2> sides;
    for (std::size_t index = 0; index < values.size(); ++index) {
      sides[after >> index & 1U].push_back(values[index]);
    }
    EXPECT_NEAR(chance_of_growth({repeats{sides[0]}, repeats{sides[1]}}),
                chance_by_counting(values, after), 1e-12);
  }
  EXPECT_NEAR(least_chance(5, 5), 1.0 / 252, 1e-15);
  EXPECT_LT(least_chance(200, 200), 1e-9);
}

TEST(gate, with_noise_it_rarely_errs_and_still_sees_a_slowdown) {
  std::mt19937 random{1};
  auto const five = [&](double work_ms) {
    experiment runs;
    for (int run = 0; run < 5; ++run) {
      runs.push_back(run_of(work_ms * std::uniform_real_distribution<>{0.88, 1.12}(random)));
    }
    return runs;
  };
  int false_alarms = 0, caught = 0;
  for (int trial = 0; trial < 50; ++trial) {
    false_alarms += !gate(five(400), five(400)).slower.empty();
    caught += !gate(five(400), five(500)).slower.empty();
  }
  EXPECT_LE(false_alarms, 1);
  EXPECT_GE(caught, 45);
}

TEST(gate, a_rank_that_waits_longer_because_it_got_quicker_is_no_slowdown) {
  for (std::string const call : {"MPI_Barrier", "untimed"}) {
    auto const job = [&](std::uint64_t first_ms, std::uint64_t second_ms, std::uint64_t wait_ms) {
      return experiment{timed::job_with(
          {{{{"solve"}, first_ms}, {{"halo", call}, second_ms - first_ms + wait_ms}},
           {{{"solve"}, second_ms}, {{"halo", call}, wait_ms}}})};
    };
    verdict const quicker = gate(job(1000, 1000, 20), job(500, 1000, 20));
    EXPECT_TRUE(quicker.slower.empty()) << call;
    EXPECT_EQ(quicker.only_waiting.size(), 2U) << call;
    EXPECT_EQ(gate(job(1000, 1000, 20), job(1000, 1000, 60)).slower.size(), 2U) << call;
  }
}

TEST(gate, with_mpi_timed_work_that_grows_counts_though_other_work_shrinks) {
  auto const job = [](std::uint64_t pack_ms) {
    std::vector<timed::row> const rank{
        {{"pack"}, pack_ms}, {{"solve"}, 1000 - pack_ms}, {{"MPI_Wait"}, 1}};
    return experiment{timed::job_with({rank, rank})};
  };
  EXPECT_EQ(gate(job(100), job(200)).slower.size(), 1U);
}

TEST(gate, a_slower_median_call_does_not_count_if_the_total_held) {
  verdict const judged = gate(experiment(5, run_of(400, 100)), experiment(5, run_of(500)));
  EXPECT_TRUE(judged.tells_noise_from_change);
  EXPECT_TRUE(judged.slower.empty());
}

TEST(gate, one_slow_call_counts_if_every_repeat_has_it) {
  verdict const judged = gate(experiment(5, run_of(400)), experiment(5, run_of(400, 100)));
  ASSERT_EQ(judged.slower.size(), 2U);
  EXPECT_EQ(judged.slower[0].of, slowdown::measure::host_time);
  EXPECT_NEAR(judged.slower[0].ns.growth(), 0.25, 1e-9);
  EXPECT_TRUE(judged.slower[1].range.empty());
}

TEST(gate, jobs_are_compared_by_their_mean_rank) {
  profile rank = run_of(400);
  rank.run.rank = 0;
  profile const small = as_job(rank);
  profile large = small;
  rank.run.rank = 1;
  merge(large, as_job(rank));
  EXPECT_DOUBLE_EQ(compare({small}, {large}, false).ranges[0].host_ns.growth(), 0);
  EXPECT_TRUE(differences_of({small}, {large}).ranks);
  EXPECT_FALSE(differences_of({large}, {large}).ranks);
}

}  // namespace
}  // namespace x3d2::prof::test
