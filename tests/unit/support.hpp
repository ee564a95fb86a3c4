#pragma once

#include "internals.hpp"

#include <x3d2/nvtx.hpp>
#include <x3d2/nvtx/testing.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

namespace nvtx = x3d2::nvtx;
using nvtx::testing::spy;
using lines = std::vector<std::string>;

struct io {
  static constexpr char const* name = "io";
};

/// Calls of malloc, calloc and realloc that this thread has made from the test program itself.
long allocations_made();

/// Runs `body` in a new process, for what happens only once in one. A null value unsets a variable.
template <class Body>
void in_new_process(std::map<char const*, char const*> const& variables, Body body,
                    ::testing::Matcher<std::string const&> const& standard_error = "") {
  auto const child = [&] {
    for (auto const& [name, value] : variables) {
      value != nullptr ? setenv(name, value, 1) : unsetenv(name);
    }
    body();
    // GoogleTest prints nothing in the child.
    auto const& result = *::testing::UnitTest::GetInstance()->current_test_info()->result();
    for (int at = 0; at < result.total_part_count(); ++at) {
      auto const& part = result.GetTestPartResult(at);
      std::fprintf(stderr, "%s:%d: %s\n", part.file_name(), part.line_number(), part.message());
    }
    std::exit(result.Failed() ? 1 : 0);
  };
  EXPECT_EXIT(child(), ::testing::ExitedWithCode(0), standard_error);
}

/// Matches a standard error of exactly one line of ours that holds `text`.
inline ::testing::Matcher<std::string const&> one_warning(std::string const& text) {
  return ::testing::AllOf(::testing::MatchesRegex("x3d2-nvtx: [^\n]*\n"),
                          ::testing::HasSubstr(text));
}
