#include <gtest/gtest.h>

#include <map>
#include <tuple>

#include "formats/diagnostic_text.hpp"
#include "formats/profile_json.hpp"
#include "random_profile.hpp"

namespace x3d2::prof::test {
namespace {

// Compared in memory, since a figure that the writer forgot would be missing from two texts alike.
auto fields_of(run_description const& run) {
  return std::tuple{run.job,       run.rank,     run.world_size,    run.host,        run.command,
                    run.end.how,   run.end.code, run.start_unix_ns, run.duration_ns, run.cpu_ns,
                    run.window_ns, run.gpu,      run.incomplete,    run.user_notes};
}

auto fields_of(row_tree::row const& row) {
  statistics const& of = row.measured;
  std::vector<std::uint64_t> gpu;
  gpu.reserve(gpu_figures.size());
  for (gpu_figure const& each : gpu_figures) gpu.push_back(of.gpu.*each.member);
  return std::tuple{row.file,
                    row.line,
                    of.count,
                    of.open,
                    of.total_ns,
                    of.self_ns,
                    of.least_ns(),
                    of.max_ns,
                    of.squares,
                    of.durations.count(),
                    of.median_ns(),
                    of.p99_ns(),
                    of.payload.count,
                    of.payload.sum,
                    of.payload.min,
                    of.payload.max,
                    of.payload.last,
                    gpu,
                    of.slower_callers_ns};
}

auto rows_of(row_tree const& tree) {
  std::map<std::pair<kind, call_path>, decltype(fields_of(tree.rows[0]))> rows;
  for (std::size_t index = 0; index < tree.rows.size(); ++index) {
    rows[{tree.rows[index].of, tree.path_of(index)}] = fields_of(tree.rows[index]);
  }
  return rows;
}

auto lists_of(profile const& whole) {
  using place = std::tuple<std::int64_t, std::int64_t, std::string, std::optional<int>, call_path>;
  std::vector<std::tuple<place, std::vector<std::uint64_t>, std::string>> items;
  auto const place_of = [](auto const& each) {
    return place{each.where.process, each.where.thread, each.where.name, each.where.rank,
                 each.path};
  };
  for (auto const& each : whole.open) items.push_back({place_of(each), each.ages_ns, ""});
  for (auto const& each : whole.imbalances) {
    items.push_back({place_of(each), {each.count, each.surplus_pop}, each.domain});
  }
  return std::pair{items, sentences_of(whole.notes)};
}

void expect_to_read_back(profile const& written) {
  profile const read = parse_profile(to_json(written));
  EXPECT_TRUE(fields_of(read.run) == fields_of(written.run));
  EXPECT_TRUE(rows_of(read.tree) == rows_of(written.tree));
  EXPECT_TRUE(lists_of(read) == lists_of(written));
  ASSERT_EQ(read.ranks.size(), written.ranks.size());
  for (std::size_t index = 0; index < read.ranks.size(); ++index) {
    rank_profile const &got = read.ranks[index], &given = written.ranks[index];
    EXPECT_TRUE(fields_of(got.run) == fields_of(given.run));
    EXPECT_TRUE(rows_of(tree_of(got, read.tree)) == rows_of(tree_of(given, written.tree)));
    EXPECT_EQ(sentences_of(got.notes), sentences_of(given.notes));
  }
}

TEST(stored, a_profile_and_a_job_read_back_the_same) {
  std::size_t rows = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    profile_maker maker{seed};
    profile const one = maker.rank(3);
    expect_to_read_back(one);
    profile job = as_job(one);
    merge(job, as_job(maker.rank(1)));
    expect_to_read_back(job);
    rows += job.tree.rows.size();
  }
  EXPECT_GT(rows, 2000U);
}

}  // namespace
}  // namespace x3d2::prof::test
