#include <gtest/gtest.h>

#include <algorithm>

#include "model/rank_imbalance.hpp"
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

statistics& figure_of(profile& job, std::size_t rank, std::vector<std::string> const& path) {
  auto& figures = job.ranks[rank].figures;
  auto const is_it = [row = place_of(job.tree, path)](auto& each) { return each.row == row; };
  return std::find_if(figures.begin(), figures.end(), is_it)->measured;
}

void queue(profile& job, std::size_t rank, std::vector<std::string> const& path,
           std::uint64_t queued_ms) {
  figure_of(job, rank, path).paused.queued_ns = queued_ms * ms;
  job.ranks[rank].run.scheduled = {job.run.duration_ns - queued_ms * ms, queued_ms * ms};
  job.run.scheduled.add(job.ranks[rank].run.scheduled);
}

TEST(slowest_rank, is_not_blamed_for_a_background_thread) {
  auto const with_writer = [](std::uint64_t solve_ms) {
    profile job = job_with({{{{"solve"}, solve_ms}, {{"write"}, 900}, {{"MPI_Wait"}, 1}},
                            {{{"solve"}, 1000}, {{"MPI_Wait"}, solve_ms - 999}}});
    job.run.duration_ns = solve_ms * ms;
    for (char const* name : {"solve", "MPI_Wait"}) figure_of(job, 0, {name}).on_main_thread = 1;
    return find_slowest_rank(job);
  };
  EXPECT_TRUE(with_writer(1200).empty());
  EXPECT_EQ(with_writer(1500).at(0).range, label_of("solve"));
}

TEST(slowest_rank, is_not_a_master_that_polls) {
  auto const worker = [](std::uint64_t task_ms) {
    return std::vector<row>{{{"task"}, task_ms}, {{"MPI_Finalize"}, 901 - task_ms}};
  };
  profile job = job_with(
      {{{{"poll"}, 899}, {{"poll", "MPI_Iprobe"}, 2}}, worker(300), worker(900), worker(300)});
  figure_of(job, 0, {"poll"}).paused.polling_ns = 890 * ms;
  auto const found = find_slowest_rank(job);
  EXPECT_EQ(found.at(0).rank, 2);
  EXPECT_TRUE(found.at(0).about_as_slow.empty());
}

TEST(slowest_rank, is_not_named_for_start_up) {
  // `output` ends after a second. Then come so many calls of `solve` on each rank.
  auto const is_named = [](std::uint64_t rounds) {
    profile job = with_output({2620, 20, 20, 20, 20, 20});
    job.run.world_size = 6;
    auto const end_call = [&](char const* name, std::uint64_t end_ms) {
      statistics& calls = job.tree.rows[place_of(job.tree, {name})].measured;
      calls.over_time.add(end_ms * ms, course_grid::least_width_log2, {1, ms, 0});
      calls.count = calls.over_time.sum().calls;
    };
    end_call("output", 1000);
    for (std::uint64_t call = 0; call < 6 * rounds; ++call) end_call("solve", 3000 + 200 * call);
    return !find_slowest_rank(job).empty();
  };
  EXPECT_FALSE(is_named(10));
  EXPECT_TRUE(is_named(1)) << "no loop follows";
}

TEST(slowest_rank, may_be_the_one_that_writes) {
  auto const found = find_slowest_rank(
      job_with({{{{"solve"}, 500}, {{"MPI_File_write_at"}, 400}, {{"MPI_Barrier"}, 1}},
                {{{"solve"}, 500}, {{"MPI_Barrier"}, 401}}}));
  EXPECT_EQ(found.at(0).rank, 0);
  EXPECT_EQ(found.at(0).range, label_of("MPI_File_write_at"));
}

TEST(slowest_rank, has_its_phase_named_though_noise_evens_out_the_totals) {
  profile job = job_with(
      {{{{"solve"}, 13'000}, {{"MPI_Wait"}, 2400}, {{"io"}, 2150}, {{"io", "MPI_Barrier"}, 1}},
       {{{"solve"}, 15'400}, {{"MPI_Wait"}, 1}, {{"io"}, 1}, {{"io", "MPI_Barrier"}, 2150}}});
  for (std::size_t const rank : {0U, 1U}) queue(job, rank, {"solve"}, 7000);
  EXPECT_EQ(find_slowest_rank(job).at(0).range, label_of("io"));
}

TEST(slowest_rank, is_not_named_for_a_phase_on_weak_evidence) {
  EXPECT_TRUE(find_slowest_rank(with_output({0, 0, 600, 0})).empty()) << "4% of the run";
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
  queue(lost_its_core, 1, {"output"}, 2590);
  EXPECT_TRUE(find_slowest_rank(lost_its_core).empty());
}

TEST(slowest_rank, is_not_one_that_only_had_to_share_its_core) {
  auto const is_named = [](std::uint64_t first_queued_ms, std::uint64_t second_queued_ms) {
    profile job = in_lockstep({500, 1000});
    queue(job, 0, {"step", "solve"}, first_queued_ms);
    queue(job, 1, {"step", "solve"}, second_queued_ms);
    return !find_slowest_rank(job).empty();
  };
  EXPECT_FALSE(is_named(0, 490));
  EXPECT_FALSE(is_named(0, 300)) << "a shared core also has colder caches";
  EXPECT_TRUE(is_named(250, 300));
  EXPECT_TRUE(is_named(475, 950));
}

TEST(slowest_rank, is_not_named_by_an_old_profile_that_does_not_say_where_it_queued) {
  profile job = in_lockstep({500, 1000});
  queue(job, 1, {"step", "solve"}, 490);
  figure_of(job, 1, {"step", "solve"}).paused = {};
  job.ranks[1].main_thread = {1000 * ms, 0, 490 * ms};
  EXPECT_TRUE(find_slowest_rank(job).empty());
}

// Each of two ranks solves for a second, and spends another in 100 calls.
profile exchanging(std::uint64_t quickest_us, std::uint64_t first_ranks_ms = 1000) {
  profile job = job_with({{{{"step"}, 1000}, {{"step", "MPI_Alltoall"}, first_ranks_ms}},
                          {{{"step"}, 1000}, {{"step", "MPI_Alltoall"}, 1000}}});
  for (std::size_t const rank : {0U, 1U})
    figure_of(job, rank, {"step", "MPI_Alltoall"}).count = 100;
  statistics& calls = job.tree.rows[place_of(job.tree, {"step", "MPI_Alltoall"})].measured;
  calls.min_ns = calls.max_ns = quickest_us * 1000;
  return job;
}

TEST(rank_imbalance, is_late_arrival_that_every_rank_waits_for) {
  auto const found = find_rank_imbalance(exchanging(50));
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].call, label_of("MPI_Alltoall"));
  EXPECT_EQ(found[0].range, label_of("step"));
  EXPECT_EQ(found[0].lost_ns, 990.0 * ms);
  EXPECT_TRUE(find_rank_imbalance(exchanging(50, 20)).empty()) << "one rank never waits";
}

TEST(rank_imbalance, is_neither_transfer_nor_a_busy_machine) {
  EXPECT_TRUE(find_rank_imbalance(exchanging(7000)).empty()) << "even the quickest call is long";
  profile large = exchanging(50);
  figure_of(large, 0, {"step", "MPI_Alltoall"}).payload.add(2e9, 0);
  EXPECT_TRUE(find_rank_imbalance(large).empty());
  profile busy = exchanging(50);
  queue(busy, 0, {"step"}, 900);
  EXPECT_TRUE(find_rank_imbalance(busy).empty());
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
  EXPECT_EQ(found[0].held_by, slowest_rank::gpu);
}

// The threads are numbered from 1.
thread_spread spread_of(std::vector<std::uint64_t> const& work_ms, pauses of_first = {}) {
  thread_spread spread;
  for (std::uint64_t const own : work_ms) {
    bool const first = spread.shares.threads == 0;
    if (spread.shares.add(
            work_shares::of_one(work_shares::time::of(own * ms, first ? of_first : pauses{})))) {
      spread.slowest = {1, static_cast<std::int64_t>(spread.shares.threads), ""};
    }
  }
  return spread;
}

// `work` and `other` lie side by side in `region`. Returns the range and the thread, or nothing.
std::string slowest_among(std::map<std::string, thread_spread> const& spreads,
                          std::vector<thread_work> threads = {}) {
  profile measured;
  measured.run.duration_ns = 1000 * ms;
  measured.tree = tree_with({{{"region", "work"}, 1}, {{"region", "other"}, 1}});
  measured.work_by_thread = std::move(threads);
  for (auto const& [name, spread] : spreads) measured.threads[label_of(name)] = spread;
  auto const found = find_slowest_thread(measured);
  return found.empty()
             ? ""
             : found[0].range.value_or(label{}).name + ' ' + std::to_string(found[0].where.thread);
}

TEST(slowest_thread, is_named_only_when_it_stands_out) {
  EXPECT_EQ(slowest_among({{"work", spread_of({100, 100, 1000, 100})}}), "work 3");
  EXPECT_EQ(slowest_among({{"work", spread_of({800, 700, 1000, 750})}}), "");
  EXPECT_EQ(slowest_among({{"work", spread_of({1, 1, 30, 1})}}), "");
  EXPECT_EQ(slowest_among({{"work", spread_of({1, 990, 1000})}}), "");
}

TEST(slowest_thread, is_not_one_that_slept_or_had_to_share_its_core) {
  EXPECT_EQ(slowest_among({{"work", spread_of({1000, 400}, {0, 590 * ms, 0})}}), "");
  EXPECT_EQ(slowest_among({{"work", spread_of({1000, 400}, {590 * ms, 0, 0})}}), "");
  EXPECT_EQ(slowest_among({{"work", spread_of({1000, 1000}, {999 * ms, 0, 0})}}), "") << "a spare";
}

TEST(slowest_thread, is_not_one_that_came_early_and_left_with_the_others) {
  auto const leaving = [](std::uint64_t later_ms, thread_spread spread) {
    spread.left_later_ns = later_ms * ms;
    return slowest_among({{"work", spread}});
  };
  EXPECT_EQ(leaving(600, spread_of({900, 300})), "work 1");
  EXPECT_EQ(leaving(0, spread_of({900, 300})), "");
  EXPECT_EQ(leaving(0, spread_of({900, 900}, {600 * ms, 0, 0})), "work 2") << "the other slept";
  EXPECT_EQ(leaving(0, spread_of({900, 900}, {0, 600 * ms, 0})), "") << "the other queued";
}

TEST(slowest_thread, is_not_named_if_the_others_computed_elsewhere) {
  auto const beside = [](char const* name) {
    return slowest_among(
        {{"work", spread_of({900, 300})}},
        {{{1, 1, ""}, {{label_of("work"), 900 * ms}}},
         {{1, 2, ""}, {{label_of("work"), 300 * ms}, {label_of(name), 600 * ms}}}});
  };
  EXPECT_EQ(beside("other"), "");
  EXPECT_EQ(beside("region"), "work 1");
}

TEST(slowest_thread, is_told_by_samples_from_those_that_spin_at_a_barrier) {
  auto const sampled = [](std::uint64_t main_ms, std::uint64_t worker_ms, activity rest) {
    profile measured;
    measured.run.duration_ns = 1000 * ms;
    measured.samples.period_ns = 4 * ms;
    for (auto const& [id, work_ms] : {std::pair{1, main_ms}, {2, worker_ms}}) {
      sampled_range const range{{label_of("work")}, id != 1};
      measured.samples.threads[{{}, 1, id}] = {{{range}, work_ms * ms},
                                               {{range, rest}, (1000 - work_ms) * ms}};
    }
    auto const found = find_slowest_thread(measured);
    return found.empty() ? 0 : found[0].where.thread;
  };
  EXPECT_EQ(sampled(300, 900, activity::openmp_wait), 2);
  EXPECT_EQ(sampled(900, 300, activity::openmp_wait), 1);
  EXPECT_EQ(sampled(700, 900, activity::openmp_wait), 0);
  EXPECT_EQ(sampled(900, 0, activity::openmp_wait), 0) << "a serial part";
  EXPECT_EQ(sampled(300, 900, activity::mpi_wait), 0);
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
