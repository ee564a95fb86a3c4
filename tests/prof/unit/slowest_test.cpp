#include <gtest/gtest.h>

#include <algorithm>

#include "model/rank_spread.hpp"
#include "model/slowest_rank.hpp"
#include "model/slowest_thread.hpp"
#include "timed_rows.hpp"

namespace x3d2::prof::timed {
namespace {

// Each rank works in `solve`, and then waits for the last.
profile in_lockstep(std::vector<std::uint64_t> const& work_ms) {
  std::uint64_t const most = *std::max_element(work_ms.begin(), work_ms.end());
  std::vector<std::vector<row>> ranks;
  ranks.reserve(work_ms.size());
  for (std::uint64_t const own : work_ms) {
    ranks.push_back({{{"step", "solve"}, own}, {{"step", "MPI_Barrier"}, most - own + 1}});
  }
  return job_with(ranks);
}

TEST(slowest_rank, is_named_with_its_range_and_what_the_others_lose) {
  auto const found = find_slowest_rank(in_lockstep({300, 999, 500}));
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].rank, 1);
  EXPECT_EQ(found[0].range, label_of("solve"));
  EXPECT_EQ(found[0].its_ns, 999 * ms);
  EXPECT_EQ(found[0].others_ns, 400.0 * ms);
  EXPECT_EQ(found[0].lost_ns, 599.0 * ms);
  EXPECT_NEAR(found[0].lost_share, 0.599, 1e-9);
  EXPECT_TRUE(found[0].about_as_slow.empty());
}

TEST(slowest_rank, names_those_that_are_about_as_slow) {
  auto const found = find_slowest_rank(in_lockstep({100, 300, 100, 290, 100}));
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].about_as_slow, std::vector{3});
  EXPECT_EQ(found[0].lost_ns, 200.0 * ms);
}

TEST(slowest_rank, is_not_named_on_weak_evidence) {
  EXPECT_TRUE(find_slowest_rank(in_lockstep({1000, 1200, 1050})).empty()) << "nearly even";
  EXPECT_TRUE(find_slowest_rank(in_lockstep({1, 15, 1})).empty()) << "a hiccup";
  EXPECT_TRUE(find_slowest_rank(in_lockstep({0, 1000, 990})).empty()) << "a rank that directs";
  EXPECT_TRUE(find_slowest_rank(in_lockstep({1000})).empty()) << "alone";
  EXPECT_TRUE(find_slowest_rank(job_with({{{{"a"}, 100}}, {{{"a"}, 900}}})).empty()) << "no MPI";
  std::vector<row> const quick{{{"a"}, 100}, {{"MPI_Finalize"}, 5}};
  std::vector<row> const writes_afterwards{quick[0], quick[1], {{"output"}, 900}};
  EXPECT_TRUE(find_slowest_rank(job_with({quick, writes_afterwards})).empty()) << "nobody waits";
  std::vector<row> const bound_by_network{{{"a"}, 100}, {{"MPI_Alltoall"}, 9000}};
  EXPECT_TRUE(
      find_slowest_rank(job_with({bound_by_network, {{{"a"}, 300}, {{"MPI_Alltoall"}, 8800}}}))
          .empty());
}

// The ranks solve for 13.4 s. Then each spends its time in `output`, and waits for the last.
profile with_output(std::vector<std::uint64_t> const& output_ms) {
  std::uint64_t const most = *std::max_element(output_ms.begin(), output_ms.end());
  std::vector<std::vector<row>> ranks;
  ranks.reserve(output_ms.size());
  for (std::uint64_t const own : output_ms) {
    ranks.push_back({{{"solve"}, 13'400}, {{"output"}, own}, {{"MPI_Barrier"}, most - own + 1}});
  }
  return job_with(ranks);
}

TEST(slowest_rank, may_be_alone_in_one_short_phase) {
  auto const found = find_slowest_rank(with_output({20, 20, 2620, 20}));
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].rank, 2);
  EXPECT_EQ(found[0].range, label_of("output"));
  EXPECT_EQ(found[0].its_ns, 2620 * ms);
  EXPECT_EQ(found[0].lost_ns, 2600.0 * ms);

  profile outside_ranges = job_with(
      {{{{"solve"}, 9000}, {{"MPI_Bcast"}, 1}}, {{{"solve"}, 9000}, {{"MPI_Bcast"}, 1001}}});
  outside_ranges.ranks[0].main_thread = {10'000 * ms, 1000 * ms, 0};
  outside_ranges.ranks[1].main_thread = {9000 * ms, 0, 0};
  ASSERT_EQ(find_slowest_rank(outside_ranges).size(), 1U);
  EXPECT_FALSE(find_slowest_rank(outside_ranges)[0].range);
}

TEST(slowest_rank, is_found_in_a_phase_of_several_ranges_beside_another_ranks_own_work) {
  std::vector<row> const usual{{{"solve"}, 1000}, {{"MPI_Barrier"}, 141}};
  std::vector<row> const different{{{"solve"}, 650}, {{"wall"}, 350}, usual[1]};
  std::vector<row> const writes{usual[0],
                                {{"output", "pack"}, 45},
                                {{"output", "zip"}, 45},
                                {{"output", "write"}, 50},
                                {{"MPI_Barrier"}, 1}};
  auto const found = find_slowest_rank(job_with({usual, different, writes}));
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].rank, 2);
  EXPECT_EQ(found[0].range, label_of("write"));
  EXPECT_EQ(found[0].lost_ns, 140.0 * ms);
}

TEST(slowest_rank, is_not_blamed_for_a_background_thread) {
  auto const with_writer = [](std::uint64_t solve_ms) {
    profile job = job_with({{{{"solve"}, solve_ms}, {{"write"}, 900}, {{"MPI_Wait"}, 1}},
                            {{{"solve"}, 1000}, {{"MPI_Wait"}, solve_ms - 999}}});
    job.run.duration_ns = solve_ms * ms;
    job.ranks[0].main_thread = {solve_ms * ms, 0, 0};
    job.work_by_thread = {{{7, 7, "", 0}, {{label_of("solve"), solve_ms * ms}}},
                          {{7, 8, "", 0}, {{label_of("write"), 900 * ms}}}};
    return find_slowest_rank(job);
  };
  EXPECT_TRUE(with_writer(1200).empty());
  EXPECT_EQ(with_writer(1500).at(0).range, label_of("solve"));
}

TEST(slowest_rank, is_not_named_for_a_phase_on_weak_evidence) {
  EXPECT_TRUE(find_slowest_rank(with_output({0, 0, 600, 0})).empty()) << "4% of the run";
  EXPECT_TRUE(find_slowest_rank(with_output({1300, 1300, 2600, 1300})).empty()) << "a slow core";
  EXPECT_TRUE(find_slowest_rank(with_output({0, 2600, 2600, 2600})).empty()) << "most are slow";
  EXPECT_TRUE(find_slowest_rank(job_with({{{{"ocean"}, 900}, {{"MPI_Wait"}, 9}},
                                          {{{"ice"}, 900}, {{"MPI_Wait"}, 9}}}))
                  .empty())
      << "different work of the same length";
  EXPECT_TRUE(find_slowest_rank(job_with({{{{"fluid"}, 760}, {{"wall"}, 300}, {{"MPI_Wait"}, 1}},
                                          {{{"fluid"}, 1000}, {{"MPI_Wait"}, 61}}}))
                  .empty())
      << "it makes up for its own range, and the rest is noise";
  profile lost_its_core = with_output({20, 2620});
  lost_its_core.ranks[0].main_thread = {13'420 * ms, 0, 0};
  lost_its_core.ranks[1].main_thread = {16'020 * ms, 0, 2500 * ms};
  EXPECT_TRUE(find_slowest_rank(lost_its_core).empty());
}

TEST(slowest_rank, is_not_one_that_only_had_to_share_its_core) {
  profile job = in_lockstep({500, 1000});
  job.ranks[0].main_thread = {500 * ms, 0, 0};
  job.ranks[1].main_thread = {1000 * ms, 0, 490 * ms};
  EXPECT_TRUE(find_slowest_rank(job).empty());
  job.ranks[1].main_thread.queued_ns = 300 * ms;
  EXPECT_TRUE(find_slowest_rank(job).empty()) << "a shared core also has colder caches";
  job.ranks[0].main_thread.queued_ns = 250 * ms;
  EXPECT_EQ(find_slowest_rank(job).size(), 1U);
}

TEST(slowest_rank, needs_more_evidence_on_a_slower_core) {
  auto const on_cores = [](std::uint64_t work_ms, std::uint64_t probe_ns) {
    profile job = in_lockstep({1000, work_ms});
    job.ranks[0].main_thread = {1000 * ms, 0, 0, {100, 100'000}};
    job.ranks[1].main_thread = {work_ms * ms, 0, 0, {100, 100 * probe_ns}};
    return job;
  };
  EXPECT_EQ(find_slowest_rank(on_cores(1400, 1010)).size(), 1U);
  EXPECT_TRUE(ranks_on_slower_cores(on_cores(1400, 1010)).empty());
  EXPECT_TRUE(find_slowest_rank(on_cores(2000, 1600)).empty());
  EXPECT_EQ(ranks_on_slower_cores(on_cores(2000, 1600)), std::vector{1});
  EXPECT_EQ(find_slowest_rank(on_cores(3000, 1600)).size(), 1U);
}

TEST(slowest_rank, is_found_when_every_rank_shares_its_core) {
  profile job = in_lockstep({4000, 8000});
  job.ranks[0].main_thread = {4000 * ms, 0, 3800 * ms};
  job.ranks[1].main_thread = {8000 * ms, 0, 7600 * ms};
  EXPECT_EQ(find_slowest_rank(job).size(), 1U);
}

TEST(slowest_rank, is_found_in_a_program_without_ranges) {
  profile job = job_with({{{{"MPI_Wait"}, 600}}, {{{"MPI_Wait"}, 100}}});
  job.ranks[0].main_thread = {400 * ms, 400 * ms, 0};
  job.ranks[1].main_thread = {900 * ms, 900 * ms, 0};
  auto const found = find_slowest_rank(job);
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].rank, 1);
  EXPECT_FALSE(found[0].range);
  EXPECT_EQ(found[0].its_ns, 900 * ms);
}

TEST(slowest_rank, may_be_held_up_by_its_gpu) {
  auto const found = find_slowest_rank(job_with(
      {{{{"sweep"}, 900, 890}, {{"MPI_Wait"}, 1}}, {{{"sweep"}, 300, 290}, {{"MPI_Wait"}, 601}}}));
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].rank, 0);
  EXPECT_TRUE(found[0].waits_for_gpu);
}

// The threads are numbered from 1.
thread_spread spread_of(std::vector<std::uint64_t> const& work_ms, scheduling of_first = {}) {
  thread_spread spread;
  for (std::uint64_t const own : work_ms) {
    bool const first = spread.shares.threads == 0;
    if (spread.shares.add(work_shares::of_one(own * ms, first ? of_first : scheduling{}))) {
      spread.slowest = {1, static_cast<std::int64_t>(spread.shares.threads), ""};
    }
  }
  return spread;
}

// `work` and `barrier` lie side by side in `region`. Returns the range and the thread, or nothing.
std::string slowest_among(std::map<std::string, thread_spread> const& spreads) {
  profile measured;
  measured.run.duration_ns = 1000 * ms;
  measured.tree = tree_with({{{"region", "work"}, 1}, {{"region", "barrier"}, 1}});
  for (auto const& [name, spread] : spreads) measured.threads[label_of(name)] = spread;
  auto const found = find_slowest_thread(measured);
  return found.empty() ? "" : found[0].range.name + ' ' + std::to_string(found[0].where.thread);
}

TEST(slowest_thread, is_named_only_when_it_stands_out) {
  EXPECT_EQ(slowest_among({{"work", spread_of({100, 100, 1000, 100})}}), "work 3");
  EXPECT_EQ(slowest_among({{"work", spread_of({800, 700, 1000, 750})}}), "");
  EXPECT_EQ(slowest_among({{"work", spread_of({1, 1, 30, 1})}}), "");
  EXPECT_EQ(slowest_among({{"work", spread_of({1, 990, 1000})}}), "");
}

TEST(slowest_thread, is_not_one_that_only_had_to_share_its_core) {
  EXPECT_EQ(slowest_among({{"work", spread_of({1000, 400}, {410 * ms, 590 * ms})}}), "");
  EXPECT_EQ(slowest_among({{"work", spread_of({1000, 1000}, {410 * ms, 590 * ms})}}), "");
}

TEST(slowest_thread, is_not_one_that_waits_for_the_others) {
  auto const waits = spread_of({1, 900});
  EXPECT_EQ(slowest_among({{"work", spread_of({990, 100})}, {"region", waits}}), "work 1");
  EXPECT_EQ(slowest_among({{"work", spread_of({990, 100})}, {"barrier", waits}}), "");
  EXPECT_EQ(slowest_among({{"work", spread_of({1000, 100, 100, 100})},
                           {"barrier", spread_of({1, 900, 900, 900})}}),
            "work 1");
  EXPECT_EQ(slowest_among({{"work", spread_of({1000, 1000, 1000, 100})},
                           {"region", spread_of({1, 1, 1, 900})}}),
            "");
}

TEST(slowest_thread, is_not_one_that_was_done_before_the_gpus_loop_got_going) {
  auto const is_named = [](std::uint64_t last_call_ms) {
    profile measured;
    measured.run.duration_ns = 3000 * ms;
    measured.threads[label_of("compile")] = spread_of({100, 900});
    auto const add_call = [&](char const* name, std::uint64_t end_ms) -> statistics& {
      std::size_t const index =
          measured.tree.find_or_add(row_tree::root, kind::push_pop, label_of(name));
      statistics& calls = measured.tree.rows[index].measured;
      calls.add_call(ms);
      calls.over_time.add(end_ms * ms, course_grid::least_width_log2, {1, ms, 0});
      return calls;
    };
    add_call("compile", last_call_ms);
    for (std::uint64_t end_ms = 1000; end_ms < 3000; end_ms += 100) {
      add_call("step", end_ms).gpu.kernel_ns += ms;
    }
    return !find_slowest_thread(measured).empty();
  };
  EXPECT_FALSE(is_named(990));
  EXPECT_TRUE(is_named(2000));
}

TEST(slowest_thread, survives_merging_with_an_even_process) {
  profile even, uneven;
  even.threads[label_of("work")] = spread_of({5000, 5000});
  uneven.threads[label_of("work")] = spread_of({100, 900});
  for (auto [into, other] : {std::pair{even, uneven}, std::pair{uneven, even}}) {
    add_measurements(into, other);
    EXPECT_EQ(into.threads.at(label_of("work")).shares.most.work_ns, 900 * ms);
  }
}

}  // namespace
}  // namespace x3d2::prof::timed
