#include <gtest/gtest.h>

#include "model/findings.hpp"

namespace x3d2::prof::test {
namespace {

void leave_open(profile& in, std::vector<std::string> const& cycle, std::size_t times) {
  call_path path{{"", "main"}};
  while (times-- > 0) {
    for (auto const& name : cycle) path.push_back({"", name});
  }
  in.open.push_back({{}, kind::push_pop, path, std::vector<std::uint64_t>(path.size())});
}

TEST(missing_pop, names_the_outermost_range_that_repeats) {
  profile ended;
  ended.run.end = {ending::way::exited, 0};
  leave_open(ended, {"once"}, 2);
  leave_open(ended, {"step", "solve"}, 20);
  auto const found = find_missing_pops(ended);
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].range.name, "step");
  EXPECT_EQ(found[0].times_open, 20U);
}

TEST(missing_pop, a_recursion_that_was_caught_in_mid_run_is_not_one) {
  profile killed;
  killed.run.end = {ending::way::signalled, 9};
  leave_open(killed, {"sort"}, 20);
  EXPECT_TRUE(find_missing_pops(killed).empty());
  leave_open(killed, {"step"}, 500);
  EXPECT_EQ(find_missing_pops(killed).size(), 1U);
}

TEST(missing_pop, nor_is_one_that_went_deeper_into_the_stack) {
  profile ended;
  ended.run.end = {ending::way::exited, 0};
  leave_open(ended, {"sort"}, 300);
  std::size_t const row = ended.tree.find_or_add(row_tree::root, kind::push_pop, {"", "sort"});
  ended.tree.rows[row].measured.recursions = 299;
  EXPECT_TRUE(find_missing_pops(ended).empty());
}

TEST(findings, only_the_five_weightiest_are_kept) {
  profile ended;
  ended.run.end = {ending::way::exited, 0};
  for (std::size_t times = 3; times < 10; ++times)
    leave_open(ended, {std::to_string(times)}, times);
  auto const found = findings_in(ended);
  ASSERT_EQ(found.size(), 5U);
  EXPECT_EQ(std::get<missing_pop>(found.front()).times_open, 9U);
  EXPECT_EQ(std::get<missing_pop>(found.back()).times_open, 5U);
}

}  // namespace
}  // namespace x3d2::prof::test
