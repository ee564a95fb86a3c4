// Named fields. With NVTX headers that have no payload extension, the same events arrive without.
#include "support.hpp"

#include <x3d2/nvtx/fields.hpp>

#include "../support/counting_tool.hpp"

#include <cstdint>
#include <filesystem>
#include <limits>
#include <string_view>
#include <thread>

namespace {

using seen_fields = std::vector<nvtx::testing::field>;

seen_fields if_sent(seen_fields const& fields) {
  return internals::headers_have_fields() ? fields : seen_fields{};
}

}  // namespace

TEST(fields, arrive_in_order_with_every_kind_of_event) {
  spy watcher;
  std::string const path = "/data/u.bin";
  nvtx::field const where{"path", path};
  nvtx::field const offset{"offset", 4096U};
  {
    X3D2_NVTX_RANGE("read", where, offset);
    X3D2_NVTX_FUNC_RANGE_IN(io, where, offset);
    nvtx::scoped_range const scoped{nvtx::domain{"net"}, path, where, nvtx::color{1}, offset};
    auto const request = X3D2_NVTX_ASYNC_RANGE("request", where, offset);
    nvtx::push(nvtx::label{"plain"}.unregistered(), where, offset);
    nvtx::pop();
    X3D2_NVTX_MARK("done", where, offset);
  }
  auto begun = watcher.ranges();
  ASSERT_EQ(begun.size(), 5U);
  seen_fields const expected = if_sent({{"path", path}, {"offset", std::uint64_t{4096}}});
  for (auto const& range : begun) EXPECT_EQ(range.fields, expected) << range.name;
  EXPECT_EQ(watcher.events().at(6).fields, expected);
  EXPECT_EQ(begun[2].color, 0xff000001U);
  EXPECT_TRUE(watcher.balanced());
}

TEST(fields, numbers_keep_their_value_and_kind) {
  enum class direction : signed char { back = -1 };
  constexpr auto largest = std::numeric_limits<std::uint64_t>::max();
  struct {
    unsigned bits : 3;
  } packed{5};
  spy watcher;
  nvtx::mark("a", nvtx::field{"largest", largest}, nvtx::field{"half", 0.5F},
             nvtx::field{"way", direction::back}, nvtx::field{"flag", true},
             nvtx::field{"bits", packed.bits});
  EXPECT_EQ(watcher.events().at(0).fields, if_sent({{"largest", largest},
                                                    {"half", 0.5},
                                                    {"way", std::int64_t{-1}},
                                                    {"flag", std::uint64_t{1}},
                                                    {"bits", std::uint64_t{5}}}));
}

TEST(fields, text_arrives_whole_whatever_holds_it) {
  spy watcher;
  std::string const long_text(3000, 'x');
  char const unterminated[3] = {'a', 'b', 'c'};
  char buffer[16] = "short";
  nvtx::field const outlives{std::string(40, 'n'), std::string(40, 't')};
  std::string grown = "small";
  nvtx::field const follows{"grown", grown};
  grown = long_text;
  nvtx::mark("a", outlives, follows, nvtx::field{"array", unterminated},
             nvtx::field{buffer, buffer}, nvtx::field{"view", std::string_view{"cut here", 3}},
             nvtx::field{"path", std::filesystem::path{"/a"} / "b"}, nvtx::field{"empty", ""},
             nvtx::field{"none", std::string_view{}},
             nvtx::field{"null", static_cast<char const*>(nullptr)},
             nvtx::field{"\"%s\"", "12 \xff \u00e9\n"});
  EXPECT_EQ(watcher.events().at(0).fields, if_sent({{std::string(40, 'n'), std::string(40, 't')},
                                                    {"grown", long_text},
                                                    {"array", "abc"},
                                                    {"short", "short"},
                                                    {"view", "cut"},
                                                    {"path", "/a/b"},
                                                    {"empty", ""},
                                                    {"none", ""},
                                                    {"null", "(null)"},
                                                    {"\"%s\"", "12 \xff \u00e9\n"}}));
}

TEST(fields, leave_the_payload_and_its_unit_as_they_are) {
  spy watcher;
  for (int step = 0; step < 3; ++step) {
    X3D2_NVTX_RANGE("read", nvtx::field{"bytes", step}, nvtx::bytes{4096U});
  }
  auto const last = watcher.ranges().at(2);
  EXPECT_EQ(last.payload, nvtx::testing::number{std::uint64_t{4096}});
  EXPECT_EQ(last.unit, nvtx::testing::payload_unit::bytes);
  EXPECT_EQ(last.fields, if_sent({{"bytes", std::int64_t{2}}}));
}

TEST(fields, a_tool_without_the_extension_gets_the_event) {
  in_new_process({}, [] {
    counting_tool::attach();
    for (int step = 0; step < 2; ++step) X3D2_NVTX_RANGE("a", nvtx::field{"step", step});
    EXPECT_EQ(std::pair(counting_tool::pushes, counting_tool::pops), std::pair(2L, 2L));
  });
}

TEST(fields, once_seen_need_no_allocation_or_lock) {
  spy watcher;
  auto const annotate = [] { X3D2_NVTX_MARK("a", nvtx::field{"path", "/a/b"}); };
  annotate();
  internals::while_holding_the_lock([&] {
    std::thread{[&] {
      annotate();
      EXPECT_EQ(allocations_made(), 0);
    }}.join();
  });
  EXPECT_TRUE(watcher.saw("a", 2));
}

TEST(fields, texts_of_many_sizes_stay_whole_and_names_past_the_limit_are_left_out) {
  auto const body = [] {
    spy watcher;
    for (std::size_t step = 0; step < 100 * std::size_t{100}; ++step) {
      std::string const from(step % 100, 'f');
      std::string const to(step / 100, 't');
      watcher.clear();
      nvtx::mark("copy", nvtx::field{"from", from}, nvtx::field{"to", to});
      ASSERT_EQ(watcher.events().at(0).fields, if_sent({{"from", from}, {"to", to}}));
    }
    for (int step = 0; step < 4096; ++step) {
      watcher.clear();
      nvtx::mark("a", nvtx::field{std::to_string(step), 1}, nvtx::payload{7});
    }
    EXPECT_EQ(watcher.events().at(0).fields, seen_fields{});
    EXPECT_EQ(watcher.events().at(0).payload, nvtx::testing::number{std::int64_t{7}});
  };
  in_new_process({}, body,
                 internals::headers_have_fields() ? one_warning("past 8,192 combinations") : "");
}
