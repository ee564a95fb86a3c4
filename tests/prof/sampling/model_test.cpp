#include <gtest/gtest.h>

#include "formats/profile_json.hpp"
#include "model/stacks.hpp"

namespace x3d2::prof {
namespace {

source_frame const stencil{"average", "/src/problem.hpp", 7};
source_frame const first_call{"sweep", "/src/sweep.cpp", 10};
source_frame const second_call{"sweep", "/src/sweep.cpp", 20};

ns_by_location const times{
    {{"/app", {stencil, first_call}}, 20},          {{"/app", {stencil, second_call}}, 30},
    {{"/app", {{"copy", "/src/copy.cpp", 3}}}, 40}, {{"/usr/lib/libgomp.so", {}}, 10},
    {{"/opt/libblas.so", {{"dgemm", "", 0}}}, 10},  {{"/app", {stencil, first_call}, true}, 10}};

TEST(samples, count_for_the_function_that_code_was_inlined_into) {
  auto const functions = hot_functions(times);
  ASSERT_EQ(functions.size(), 5U);
  EXPECT_EQ(functions[0].name, "sweep");
  EXPECT_EQ(functions[0].ns, 50U);
  ASSERT_EQ(functions[0].lines.size(), 2U);
  EXPECT_EQ(functions[0].lines[0].inlined_at.line, 20U);
  EXPECT_TRUE(functions[2].system_time);
  EXPECT_TRUE(functions[3].lines.empty());
}

TEST(samples, name_the_modules_without_lines) {
  EXPECT_EQ(modules_without_lines(times),
            (std::vector<std::string>{"/opt/libblas.so", "/usr/lib/libgomp.so"}));
}

TEST(samples, wait_where_a_runtime_spins_and_not_where_it_calls_or_feeds_the_program) {
  auto const under_main = [](std::vector<sampled_function> functions) {
    functions.insert(functions.begin(), {"/app", "main"});
    return activity_of({{}, std::move(functions)}).doing;
  };
  std::string const gomp = "/lib/libgomp.so.1", llvm = "/lib/libomp.so.5", libc = "/lib/libc.so.6";
  EXPECT_EQ(under_main({{gomp, "GOMP_parallel"}, {gomp, ""}}), activity::openmp_wait);
  EXPECT_EQ(under_main({{gomp, "GOMP_loop_end"}, {gomp, ""}}), activity::openmp_wait);
  EXPECT_EQ(under_main({{llvm, "__kmpc_barrier"}, {libc, "sched_yield"}}), activity::openmp_wait);
  EXPECT_EQ(under_main({{"/app", "gomp_team_barrier_wait_end"}}), activity::openmp_wait);
  EXPECT_EQ(under_main({{gomp, "GOMP_parallel"}, {"/app", "main._omp_fn.0"}}), activity::work);
  EXPECT_EQ(under_main({{gomp, "GOMP_parallel"}, {libc, ""}}), activity::work);
  EXPECT_EQ(under_main({{gomp, "GOMP_loop_dynamic_next"}, {gomp, ""}}), activity::work);
  EXPECT_EQ(under_main({{libc, "sched_yield"}}), activity::work);
  EXPECT_EQ(under_main({{"/lib/libmpich.so.12", "MPI_Recv"}, {libc, "poll"}}), activity::mpi_wait);
  EXPECT_EQ(under_main({{"/lib/libmpfr.so.6", "mpfr_add"}}), activity::work);
}

TEST(samples, keep_a_system_header_when_no_code_of_the_user_is_around_it) {
  source_frame const in_vector{"std::vector::at", "/usr/include/c++/12/vector", 1};
  EXPECT_EQ(from_own_code({in_vector, stencil, first_call}).front().function, "average");
  EXPECT_EQ(from_own_code({in_vector, in_vector}).size(), 2U);
}

TEST(samples, are_stored_whole) {
  profile written;
  written.samples = {10, {{{{}, false}, times}, {{{{"", "step"}, {"io", "write"}}, true}, times}}};
  add_thread(written.samples, {3, 40, 41, "worker"},
             {{{{}, {{"/app", "main"}, {"/app", "copy"}}, true, true}, 40},
              {{{}, {{"/app", "main"}, {"/usr/lib/libgomp.so", ""}}}, 10}});
  std::string const text = to_json(written);
  profile const read = parse_profile(text);
  EXPECT_EQ(total_ns(read.samples.in_all_ranges()), 240U);
  EXPECT_EQ(times_of(read.samples.threads.at({3, 40, 41}))[activity::openmp_wait], 10U);
  EXPECT_EQ(to_json(read), text);
}

}  // namespace
}  // namespace x3d2::prof
