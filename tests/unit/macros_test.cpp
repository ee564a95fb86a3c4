// The macros: what they evaluate, what they name, and how their ranges end.
#include "support.hpp"

#include <x3d2/nvtx/format.hpp>

#include <fmt/ranges.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <thread>

TEST(macros, run_their_arguments_once_and_in_place) {
  spy watcher;
  int evaluated = 0;
  auto const [name, bytes] = std::pair{"bound", 8};
  {
    // clang-format off
    X3D2_NVTX_FUNC_RANGE(); X3D2_NVTX_FUNC_RANGE_IN(io);
    // clang-format on
    X3D2_NVTX_RANGE(name, nvtx::payload{bytes + ++evaluated});
    X3D2_NVTX_RANGE_FMT("{} {:03}", __func__, ++evaluated);
    X3D2_NVTX_RANGE_FMT_IN(io, "no {{arguments}}");
  }
  EXPECT_EQ(evaluated, 2);
  lines opened = watcher.transcript();
  opened.resize(5);
  EXPECT_EQ(opened, (lines{"push TestBody", "push TestBody@io", "push bound", "push TestBody 002",
                           "push no {arguments}@io"}));
  EXPECT_FALSE(watcher.events().at(3).registered);
  EXPECT_TRUE(watcher.balanced());
}

TEST(macros, a_conditional_one_runs_its_arguments_only_if_the_condition_holds) {
  spy watcher;
  int conditions = 0;
  int names = 0;
  for (int step = 0; step < 4; ++step) {
    std::optional<int> const odd = step % 2 == 1 ? std::optional{step} : std::nullopt;
    X3D2_NVTX_RANGE_IF(++conditions == 1, (++names, "first"), nvtx::payload{step});
    X3D2_NVTX_RANGE_IF_IN(io, odd, "odd");
    X3D2_NVTX_FUNC_RANGE_IF(std::is_same_v<int, int> && step == 2);
    X3D2_NVTX_FUNC_RANGE_IF_IN(io, step > 3 || step < 0);
  }
  EXPECT_EQ(std::pair(conditions, names), std::pair(4, 1));
  EXPECT_EQ(watcher.transcript(),
            (lines{"push first", "pop first", "push odd@io", "pop odd@io", "push TestBody",
                   "pop TestBody", "push odd@io", "pop odd@io"}));
}

TEST(macros, format_objects_views_and_lambdas) {
  spy watcher;
  std::string const field = "u";
  std::vector<int> const shape{2, 3};
  {
    X3D2_NVTX_RANGE_FMT("{} {} {} {}", "field", field, fmt::join(shape, "x"), [] { return 7; }());
  }
  EXPECT_TRUE(watcher.saw("field u 2x3 7", 1));
}

TEST(macros, evaluate_nothing_when_off_or_with_no_tool_even_on_first_use) {
  auto const body = [] {
    int evaluated = 0;
    X3D2_NVTX_RANGE(std::to_string(++evaluated));
    X3D2_NVTX_RANGE_FMT("{}", ++evaluated);
    X3D2_NVTX_RANGE_IF(++evaluated > 0, "a");
    X3D2_NVTX_FUNC_RANGE(nvtx::payload{++evaluated});  // NOLINT(bugprone-lambda-function-name)
    X3D2_NVTX_MARK(std::to_string(++evaluated));
    auto const request = X3D2_NVTX_ASYNC_RANGE(std::to_string(++evaluated));
    EXPECT_EQ(evaluated, 0);
  };
  in_new_process({{"X3D2_NVTX", "0"}}, body);
  in_new_process({{"NVTX_INJECTION64_PATH", nullptr}}, body);
}

TEST(macros, a_format_that_throws_names_the_range_itself) {
  spy watcher;
  int const negative_width = -1;
  { X3D2_NVTX_RANGE_FMT("step {:{}}", 1, negative_width); }
  EXPECT_EQ(watcher.transcript(), (lines{"push step {:{}}", "pop step {:{}}"}));
}

TEST(macros, function_ranges_take_attributes) {
  struct solver {
    static void step(std::size_t size) {
      X3D2_NVTX_FUNC_RANGE(nvtx::bytes{size});
      X3D2_NVTX_FUNC_RANGE_IN(io, nvtx::rgb{1, 2, 3}, nvtx::bytes{size});
      X3D2_NVTX_QUALIFIED_FUNC_RANGE(nvtx::bytes{size});
      X3D2_NVTX_QUALIFIED_FUNC_RANGE_IN(io, nvtx::bytes{size}, nvtx::category{2});
    }
  };
  spy watcher;
  for (std::size_t size = 1; size <= 3; ++size) solver::step(size);
  auto const ranges = watcher.ranges();
  ASSERT_EQ(ranges.size(), 12U);
  for (std::size_t at = 0; at < ranges.size(); ++at) {
    EXPECT_EQ(ranges[at].payload, nvtx::testing::number{std::uint64_t{at / 4 + 1}});
    EXPECT_EQ(ranges[at].unit, nvtx::testing::payload_unit::bytes);
    EXPECT_EQ(ranges[at].domain, at % 2 == 0 ? "" : "io");
    EXPECT_THAT(ranges[at].name, ::testing::MatchesRegex(at % 4 < 2 ? "step" : ".*solver::step"));
  }
  EXPECT_EQ(std::pair(ranges[9].color.value(), ranges[11].category), std::pair(0xff010203U, 2U));
}

TEST(macros, marks_and_async_ranges_run_their_arguments_once_under_a_tool) {
  spy watcher;
  int evaluated = 0;
  unsigned const line = __LINE__ + 1;
  X3D2_NVTX_MARK("restart", nvtx::payload{++evaluated});
  X3D2_NVTX_MARK_IN(io, std::to_string(++evaluated));
  X3D2_NVTX_MARK(nvtx::domain{"net"}, "sent");
  auto fetch = X3D2_NVTX_ASYNC_RANGE("fetch", nvtx::payload{++evaluated});
  { nvtx::async_range_in<io> const write = X3D2_NVTX_ASYNC_RANGE_IN(io, "write"); }
  std::thread{[moved = std::move(fetch)]() mutable { moved.end(); }}.join();
  EXPECT_EQ(evaluated, 3);
  EXPECT_EQ(watcher.transcript(),
            (lines{"mark restart", "mark 2@io", "mark sent@net", "start fetch", "start write@io",
                   "end write@io", "end fetch"}));
  EXPECT_EQ(std::pair(watcher.events()[0].line, watcher.events()[3].line),
            std::pair(line, line + 3));
}

TEST(macros, several_on_one_line_and_a_wrappers_label_keep_their_own_sites) {
  auto const wrapper = [](nvtx::label name) { X3D2_NVTX_RANGE(name); };
  spy watcher;
  unsigned const line = __LINE__ + 3;
  for (int step = 0; step < 3; ++step) {
    // clang-format off
    X3D2_NVTX_RANGE("a"); X3D2_NVTX_RANGE("b"); X3D2_NVTX_RANGE_IN(io, "a");
    // clang-format on
    wrapper("a");
    wrapper("a");
  }
  lines last;
  for (auto const& seen : watcher.ranges()) {
    last.push_back(seen.name + "@" + seen.domain + std::to_string(seen.line - line));
  }
  last.erase(last.begin(), last.end() - 5);
  EXPECT_EQ(last, (lines{"a@0", "b@0", "a@io0", "a@2", "a@3"}));
}

TEST(macros, a_signature_is_a_name_of_its_own_beside_a_qualified_range) {
  spy watcher;
  for (int step = 0; step < 3; ++step) {
    // clang-format off
    X3D2_NVTX_QUALIFIED_FUNC_RANGE(); X3D2_NVTX_RANGE(__PRETTY_FUNCTION__);
    // clang-format on
  }
  EXPECT_TRUE(watcher.saw(__PRETTY_FUNCTION__, 3));
}

namespace {

/// What a coroutine's frame is to the library: a macro's range that outlives its caller's scope.
struct suspended {
  X3D2_NVTX_RANGE("suspended");
};

}  // namespace

TEST(macros, a_suspended_one_does_not_keep_the_range_around_it_open) {
  auto const body = [] {
    spy watcher;
    for (int step = 0; step < 3; ++step) {
      watcher.clear();
      std::unique_ptr<suspended> task;
      {
        X3D2_NVTX_RANGE("outer");
        task = std::make_unique<suspended>();
      }
      nvtx::mark("later");
      step == 0 ? task.reset() : std::thread{[&] { task.reset(); }}.join();
      EXPECT_EQ(watcher.transcript(), (lines{"push outer", "push suspended", "pop suspended",
                                             "pop outer", "mark later"}));
    }
  };
  in_new_process({}, body,
                 ::testing::MatchesRegex("x3d2-nvtx: 'outer' .* closes 'suspended' [^\n]*\n"
                                         "x3d2-nvtx: [^\n]* ended on another thread [^\n]*\n"));
}

TEST(macros, a_pop_that_waited_for_a_suspended_one_is_made_once_that_has_ended) {
  auto const body = [] {
    spy watcher;
    nvtx::push("outer");
    auto task = std::make_unique<suspended>();
    nvtx::pop();
    std::thread{[&] { task.reset(); }}.join();
    { X3D2_NVTX_RANGE("next"); }
    EXPECT_TRUE(watcher.saw("outer", 1));
    EXPECT_TRUE(watcher.balanced());
  };
  in_new_process({}, body, ::testing::HasSubstr("ended on another thread"));
}
