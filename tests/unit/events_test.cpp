// What arrives with an event: its name, domain, attributes and call site.
#include "support.hpp"

#include <x3d2/nvtx/format.hpp>

#include "../support/counting_tool.hpp"

#include <cstdint>
#include <cstring>
#include <limits>
#include <set>
#include <string_view>
#include <thread>

using nvtx::testing::number;

TEST(names, arrive_whole_whatever_holds_them) {
  spy watcher;
  std::string const long_name(100000, 'x');
  char reused[16] = "first";
  nvtx::mark(reused);
  std::strcpy(reused, "second");
  nvtx::mark(reused);
  nvtx::mark(std::string_view{"cut here"}.substr(0, 3));
  nvtx::mark(std::string{"tempo"} + "rary");
  nvtx::mark("");
  nvtx::mark(std::string_view{});
  nvtx::mark(static_cast<char const*>(nullptr));
  nvtx::mark("100%s \xff \u00e9");
  nvtx::mark(long_name);
  EXPECT_EQ(watcher.transcript(),
            (lines{"mark first", "mark second", "mark cut", "mark temporary", "mark ", "mark ",
                   "mark (null)", "mark 100%s \xff \u00e9", "mark " + long_name}));
  for (auto const& seen : watcher.events()) EXPECT_TRUE(seen.registered);
}

TEST(names, plain_text_arrives_whole_at_every_length) {
  std::string const letters(2000, 'y');
  for (std::size_t const size : {0U, 1U, 511U, 512U, 513U, 1999U}) {
    spy watcher;
    nvtx::mark(nvtx::label{std::string_view{letters.data(), size}}.unregistered());
    EXPECT_EQ(watcher.events().at(0).name, letters.substr(0, size));
    EXPECT_FALSE(watcher.events().at(0).registered);
  }
}

TEST(names, past_the_count_limit_are_plain_text) {
  auto const body = [] {
    for (int index = 0; index < 65535; ++index) nvtx::mark(std::to_string(index));
    spy watcher;
    for (char const* name : {"last", "one more", "and another", "7"}) nvtx::mark(name);
    std::vector<bool> registered;
    for (auto const& seen : watcher.events()) registered.push_back(seen.registered);
    EXPECT_EQ(registered, (std::vector<bool>{true, false, false, true}));
    EXPECT_TRUE(watcher.saw("and another", 1));
  };
  in_new_process({}, body, one_warning("past 65,536 names or 16 MiB of them, 'one more'"));
}

TEST(names, past_the_size_limit_are_plain_text) {
  auto const body = [] {
    spy watcher;
    nvtx::mark(std::string(9U << 20U, 'a'));
    nvtx::mark(std::string(9U << 20U, 'b'));
    nvtx::mark("small");
    auto const events = watcher.events();
    EXPECT_TRUE(events.at(0).registered && !events.at(1).registered && events.at(2).registered);
    EXPECT_EQ(events.at(1).name.size(), 9U << 20U);
  };
  in_new_process({}, body, one_warning("16 MiB"));
}

TEST(names, once_seen_need_no_registration_allocation_or_lock) {
  in_new_process({}, [] {
    counting_tool::attach();
    std::string const name(100, 'n');
    auto const annotate = [&] {
      nvtx::scoped_range_in<io> range{name, nvtx::payload{1}};
      nvtx::push("manual");
      nvtx::pop();
      X3D2_NVTX_RANGE_FMT("step {}", 1);
    };
    annotate();
    nvtx::mark(nvtx::label{std::string(600, 'n')}.unregistered());  // this one does allocate
    EXPECT_GT(allocations_made(), 0);
    int const registrations = counting_tool::registrations;

    internals::while_holding_the_lock([&] {
      std::thread{[&] {
        annotate();
        EXPECT_EQ(counting_tool::pushes, 3);
        EXPECT_EQ(allocations_made(), 0);
      }}.join();
    });
    EXPECT_EQ(counting_tool::registrations, registrations);
  });
}

TEST(names, carry_their_call_site) {
  spy watcher;
  unsigned const before = __LINE__;
  nvtx::scoped_range plain{"site of a guard"};
  X3D2_NVTX_RANGE(std::string{"site of a macro"});
  X3D2_NVTX_RANGE_FMT("site of {}", "a format");
  nvtx::mark<io>("site of a mark");
  unsigned line = before;
  for (auto const& seen : watcher.events()) {
    EXPECT_EQ(seen.file, __FILE__) << seen.name;
    EXPECT_EQ(seen.line, ++line) << seen.name;
  }
  EXPECT_EQ(line, before + 4);
}

TEST(attributes, come_in_any_order) {
  spy watcher;
  nvtx::scoped_range one{"a", nvtx::color{0x76b900}, nvtx::category{2}, nvtx::payload{-3}};
  nvtx::async_range two{"a", nvtx::payload{-3}, nvtx::category{2}, nvtx::color{0xff76b900}};
  ASSERT_EQ(watcher.events().size(), 2U);
  for (auto const& seen : watcher.events()) {
    EXPECT_EQ(seen.color, 0xff76b900U);
    EXPECT_EQ(seen.category, 2U);
    EXPECT_EQ(seen.payload, number{std::int64_t{-3}});
  }
}

TEST(attributes, colours_come_as_channels_and_enumerators_too) {
  enum class theme : std::uint32_t { green = 0x76b900 };
  enum plain { faint = 0x2076b900 };
  spy watcher;
  nvtx::mark("a", nvtx::rgb{118, 185, std::uint8_t{0}});
  nvtx::mark("a", nvtx::color{theme::green});
  nvtx::mark("a", nvtx::color{faint});
  nvtx::mark("a", nvtx::rgb{256, -1, 0});
  std::vector<std::uint32_t> colors;
  for (auto const& seen : watcher.events()) colors.push_back(seen.color.value());
  EXPECT_THAT(colors, ::testing::ElementsAre(0xff76b900U, 0xff76b900U, 0x2076b900U, 0xffff0000U));
}

TEST(attributes, bytes_and_flops_are_payloads_whose_site_has_a_unit) {
  using nvtx::testing::payload_unit;
  spy watcher;
  nvtx::mark("a", nvtx::bytes{std::size_t{4096}});
  X3D2_NVTX_RANGE(std::string{"a"}, nvtx::flops{2e9});
  nvtx::mark("a", nvtx::payload{7});
  auto const events = watcher.events();
  EXPECT_EQ(std::pair(events.at(0).payload, events.at(0).unit),
            std::pair(number{std::uint64_t{4096}}, payload_unit::bytes));
  EXPECT_EQ(std::pair(events.at(1).payload, events.at(1).unit),
            std::pair(number{2e9}, payload_unit::flops));
  EXPECT_EQ(events.at(2).unit, payload_unit::none);
}

TEST(attributes, a_category_keeps_its_first_name_in_each_domain) {
  spy watcher;
  nvtx::mark("a", nvtx::category{91, "steel"});
  nvtx::mark("b", nvtx::category{91});
  nvtx::mark("a", nvtx::category{91, "iron"});
  nvtx::mark<io>("a", nvtx::category{91, std::string{"disk"}});
  nvtx::mark("a", nvtx::category{92});
  lines names;
  for (auto const& seen : watcher.events()) names.push_back(seen.category_name);
  EXPECT_EQ(names, (lines{"steel", "steel", "steel", "disk", ""}));
}

TEST(attributes, payloads_keep_their_value_and_kind) {
  constexpr auto largest = std::numeric_limits<std::uint64_t>::max();
  spy watcher;
  nvtx::mark("a", nvtx::payload{largest});
  nvtx::mark("a", nvtx::payload{0.5F});
  nvtx::mark("a", nvtx::color{0});
  auto const events = watcher.events();
  EXPECT_EQ(events.at(0).payload, number{largest});
  EXPECT_EQ(events.at(1).payload, number{0.5});
  EXPECT_EQ(events.at(2).payload, number{});
  EXPECT_EQ(events.at(2).color, 0xff000000U);
}

TEST(attributes, a_payload_may_be_an_enumerator_and_a_colour_may_be_left_unset) {
  enum class direction : short { back = -1 };
  enum plain : unsigned { second = 2 };
  nvtx::color unset;
  spy watcher;
  nvtx::mark("loop1", nvtx::payload{direction::back}, unset);
  nvtx::mark("loop1", nvtx::bytes{second});
  EXPECT_EQ(watcher.events().at(0).payload, number{std::int64_t{-1}});
  EXPECT_EQ(watcher.events().at(1).payload, number{std::uint64_t{2}});
  EXPECT_EQ(watcher.events().at(0).color, watcher.events().at(1).color);
}

TEST(attributes, a_name_has_the_same_colour_in_every_run_and_domain) {
  spy watcher;
  nvtx::mark("loop1");
  nvtx::mark<io>("loop1");
  nvtx::mark(nvtx::label{"loop1"}.unregistered());
  for (auto const& seen : watcher.events()) EXPECT_EQ(seen.color, 0xff60abe8U);

  for (int index = 2; index < 22; ++index) nvtx::mark("loop" + std::to_string(index));
  std::set<std::uint32_t> colors;
  for (auto const& seen : watcher.events()) colors.insert(seen.color.value());
  EXPECT_GE(colors.size(), 19U);
}

TEST(domains, a_tag_and_a_run_time_name_are_one_domain) {
  spy watcher;
  nvtx::domain const named{std::string{"i"} + "o"};
  nvtx::push<io>("a");
  nvtx::push(nvtx::domain{""}, "b");
  nvtx::pop(named);
  nvtx::pop();
  { X3D2_NVTX_RANGE(named, "c"); }
  EXPECT_EQ(watcher.transcript(),
            (lines{"push a@io", "push b", "pop a@io", "pop b", "push c@io", "pop c@io"}));
}

TEST(domains, past_the_limit_are_the_default_one) {
  auto const body = [] {
    spy watcher;
    for (int index = 0; index < 4095; ++index) nvtx::domain{std::to_string(index)};
    nvtx::mark(nvtx::domain{"last"}, "a");
    nvtx::mark(nvtx::domain{"extra"}, "a");
    EXPECT_EQ(watcher.transcript(), (lines{"mark a@last", "mark a"}));
  };
  in_new_process({}, body, one_warning("past 4,096 domains"));
}

struct quiet {
  static constexpr char const* name = "quiet";
  static constexpr bool enabled = false;
};

TEST(domains, a_disabled_tag_sends_and_evaluates_nothing) {
  spy watcher;
  int evaluated = 0;
  X3D2_NVTX_RANGE_IN(quiet, std::to_string(++evaluated));
  X3D2_NVTX_RANGE_FMT_IN(quiet, "{}", ++evaluated);
  nvtx::scoped_range_in<quiet> scoped{"a"};
  nvtx::async_range_in<quiet> started{"a"};
  nvtx::push<quiet>("a");
  nvtx::pop<quiet>();
  nvtx::mark<quiet>("a");
  nvtx::counter<quiet>("a", 1);
  X3D2_NVTX_MARK_IN(quiet, std::to_string(++evaluated));
  auto const request = X3D2_NVTX_ASYNC_RANGE_IN(quiet, std::to_string(++evaluated));
  EXPECT_EQ(evaluated, 0);
  EXPECT_EQ(watcher.transcript(), lines{});
}

TEST(counters, are_counters_where_the_headers_have_them_and_else_marks) {
  spy watcher;
  nvtx::counter("residual", 1e-3);
  nvtx::counter<io>("bytes", std::size_t{4096});
  std::string const kind = internals::headers_have_counters() ? "counter" : "mark";
  EXPECT_EQ(watcher.transcript(), (lines{kind + " residual", kind + " bytes@io"}));
  EXPECT_EQ(watcher.events().at(0).payload, number{1e-3});
  EXPECT_EQ(watcher.events().at(1).payload, number{4096.0});
}

TEST(counters, are_marks_for_a_tool_without_them) {
  in_new_process({}, [] {
    counting_tool::attach();
    nvtx::counter("residual", 1);
    nvtx::counter("residual", 2);
    EXPECT_EQ(counting_tool::marks, 2);
  });
}
