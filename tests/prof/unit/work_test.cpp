#include "model/work.hpp"

#include <gtest/gtest.h>

#include <array>
#include <random>

#include "model/rank_spread.hpp"
#include "timed_rows.hpp"

namespace x3d2::prof::timed {
namespace {

using figures = std::array<std::uint64_t, 3>;

// Work, MPI time and all waiting.
figures in_ms(time_split const& split) {
  return {split.work_ns / ms, split.mpi_ns / ms, split.waiting_ns / ms};
}

figures split_at(row_tree tree, std::vector<std::string> const& path) {
  return in_ms(time_splitter{tree}.of_all().at(place_of(tree, path)));
}

TEST(work, is_a_ranges_own_while_waiting_includes_inner_ranges) {
  row_tree const tree = tree_with({{{"step"}, 10, 4},
                                   {{"step", "MPI_Allreduce"}, 20},
                                   {{"step", "halo"}, 5, 2},
                                   {{"step", "halo", "MPI_Waitall"}, 100}});
  EXPECT_EQ(split_at(tree, {"step"}), (figures{6, 120, 126}));
  EXPECT_EQ(split_at(tree, {"step", "halo"}), (figures{3, 100, 102}));
  EXPECT_EQ(split_at(tree, {"step", "MPI_Allreduce"}), (figures{0, 20, 20}));
}

TEST(work, leaves_out_all_that_happens_inside_an_mpi_call) {
  row_tree const tree =
      tree_with({{{"step"}, 10}, {{"step", "MPI_Send"}, 20, 15}, {{"step", "MPI_Send", "ucx"}, 7}});
  EXPECT_EQ(split_at(tree, {"step"}), (figures{10, 27, 27}));
  EXPECT_EQ(split_at(tree, {"step", "MPI_Send", "ucx"}), (figures{0, 7, 7}));
}

TEST(work, includes_a_programs_own_ranges_that_only_look_like_mpi) {
  EXPECT_TRUE(is_mpi_call({"MPI", "MPI_Send"}));
  EXPECT_FALSE(is_mpi_call({"MPI", "pack"}));
  EXPECT_FALSE(is_mpi_call({"", "MPI_Send"}));
}

TEST(work, by_name_counts_the_waiting_of_a_recursive_range_once) {
  row_tree const tree = tree_with({{{"v"}, 1},
                                   {{"v", "v"}, 2},
                                   {{"v", "v", "MPI_Wait"}, 30},
                                   {{"other", "v", "MPI_Wait"}, 400}});
  row_tree flat = tree.flattened();
  auto const splits = time_splitter{tree, flat}.of_all();
  EXPECT_EQ(in_ms(splits.at(place_of(flat, {"v"}))), (figures{3, 430, 430}));
  EXPECT_EQ(in_ms(splits.at(place_of(flat, {"other"}))), (figures{0, 400, 400}));
}

TEST(work, and_waiting_add_up_to_the_total_in_any_tree) {
  std::mt19937 random{11};
  std::array const names{"a", "b", "c", "MPI_Wait"};
  for (int round = 0; round < 200; ++round) {
    std::vector<row> rows(1 + random() % 12);
    for (row& each : rows) {
      each.path = {"main"};
      while (random() % 4 != 0) each.path.emplace_back(names[random() % names.size()]);
      each.self_ms = 1 + random() % 50;
      each.own_gpu_wait_ms = random() % each.self_ms;
    }
    row_tree const tree = tree_with(rows);
    for (auto const& splitter : {time_splitter{tree}, time_splitter{tree, tree.flattened()}}) {
      auto const splits = splitter.of_all();
      std::uint64_t sum = splits.at(0).waiting_ns;
      for (auto const& [index, split] : splits) sum += split.work_ns;
      ASSERT_EQ(sum, tree.rows[0].measured.total_ns) << "round " << round;
    }
  }
}

TEST(rank_spread, is_of_work_though_waiting_evens_out_the_totals) {
  profile job = job_with({{{{"step"}, 10}, {{"step", "MPI_Barrier"}, 30}},
                          {{{"step"}, 40}},
                          {{{"step"}, 10}, {{"step", "MPI_Barrier"}, 30}, {{"output"}, 6}}});
  auto const spreads = spreads_of(job, time_splitter{job.tree});
  auto const& [work, waiting] = spreads.at(place_of(job.tree, {"step"}));
  EXPECT_EQ(work.slowest, 1);
  EXPECT_EQ(work.least_ns, 10 * ms);
  EXPECT_NEAR(work.imbalance(), 1.0, 1e-9);
  EXPECT_NEAR(waiting.mean_ns, 20.0 * ms, 1);

  rank_spread const& output = spreads.at(place_of(job.tree, {"output"})).work;
  EXPECT_EQ(output.ranks, 1U);
  EXPECT_EQ(output.least_ns, 0U);
  EXPECT_NEAR(output.mean_ns, 2.0 * ms, 1);
}

TEST(work, leaves_out_polling_and_includes_a_ranks_own_io) {
  row_tree tree = tree_with({{{"step"}, 50},
                             {{"step", "MPI_Test"}, 2},
                             {{"step", "MPI_File_write_at"}, 300},
                             {{"step", "MPI_File_write_at_all"}, 4000}});
  tree.rows[0].measured.paused.polling_ns = 40 * ms;
  EXPECT_EQ(split_at(tree, {"step"}), (figures{10, 4042, 4042}));
  EXPECT_EQ(split_at(tree, {"step", "MPI_File_write_at"}), (figures{300, 0, 0}));
  EXPECT_EQ(time_splitter{tree}.of_all().at(0).in_mpi_calls_ns, 4302 * ms);
}

}  // namespace
}  // namespace x3d2::prof::timed
