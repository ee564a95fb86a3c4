// A call site is remembered, yet each of its events bears what that call gave.
#include "support.hpp"

#include "../support/counting_tool.hpp"

#include <cstring>
#include <random>
#include <string_view>

namespace {

struct net {
  static constexpr char const* name = "net";
};

/// One site in the source, whatever it is given.
void range_named(nvtx::label name, nvtx::domain where = {}) {
  nvtx::scoped_range const range{where, name};
}

template <class Tag>
void range_in_template() {
  X3D2_NVTX_RANGE_IN(Tag, Tag::name);
}

lines pushes_of(spy const& watcher) {
  lines pushes;
  for (auto const& line : watcher.transcript()) {
    if (line.rfind("push ", 0) == 0) pushes.push_back(line.substr(5));
  }
  return pushes;
}

char writable_global[8] = "global";

}  // namespace

TEST(call_sites, an_array_with_new_content_gives_the_new_name) {
  spy watcher;
  static char writable_static[8];
  char on_the_stack[8];
  for (char* const buffer : {writable_global, writable_static, on_the_stack}) {
    watcher.clear();
    for (char const* content : {"a", "a", "b", "ab", "a"}) {
      std::strcpy(buffer, content);
      X3D2_NVTX_RANGE(buffer);
    }
    EXPECT_EQ(pushes_of(watcher), (lines{"a", "a", "b", "ab", "a"}));
  }
}

TEST(call_sites, a_ternary_a_template_and_a_view_give_each_name) {
  spy watcher;
  for (int step = 0; step < 4; ++step) X3D2_NVTX_RANGE(step % 2 == 0 ? "even" : "odd");
  for (int step = 0; step < 2; ++step) {
    range_in_template<io>();
    range_in_template<net>();
  }
  for (std::size_t const size : {4U, 2U, 4U, 0U}) X3D2_NVTX_RANGE(std::string_view("halo", size));
  EXPECT_EQ(pushes_of(watcher), (lines{"even", "odd", "even", "odd", "io@io", "net@net", "io@io",
                                       "net@net", "halo", "ha", "halo", ""}));
}

TEST(call_sites, two_of_one_name_each_keep_their_line) {
  struct a {
    static void step() { X3D2_NVTX_FUNC_RANGE(); }
  };
  struct b {
    static void step() { X3D2_NVTX_FUNC_RANGE(); }
  };
  unsigned const line = __LINE__;
  spy watcher;
  std::string file = "made.up";
  for (int round = 0; round < 2; ++round) {
    a::step();
    b::step();
    range_named({"step", file.c_str(), 1});
    file[0] = 'f';
  }
  std::vector<unsigned> lines_seen;
  for (auto const& seen : watcher.ranges()) lines_seen.push_back(seen.line);
  EXPECT_THAT(lines_seen, ::testing::ElementsAre(line - 5, line - 2, 1, line - 5, line - 2, 1));
  EXPECT_EQ(watcher.ranges().at(2).file, "made.up");
  EXPECT_EQ(watcher.ranges().at(5).file, "fade.up");
}

TEST(call_sites, attributes_are_those_of_each_call) {
  spy watcher;
  for (int step = 1; step <= 3; ++step) {
    nvtx::mark("a", nvtx::payload{step}, nvtx::color{step}, nvtx::category{step});
  }
  auto const last = watcher.events().at(2);
  EXPECT_EQ(last.payload, nvtx::testing::number{std::int64_t{3}});
  EXPECT_EQ(std::pair(last.color.value(), last.category), std::pair(0xff000003U, 3U));
}

TEST(call_sites, the_switch_applies_to_a_known_one) {
  spy watcher;
  for (bool const on : {true, true, false, true}) {
    nvtx::set_enabled(on);
    X3D2_NVTX_RANGE("a");
    nvtx::scoped_range const scoped{"a"};
    nvtx::async_range const started{"a"};
    nvtx::push("a");
    nvtx::mark("a");
    nvtx::pop();
  }
  EXPECT_TRUE(watcher.saw("a", 15));
  EXPECT_TRUE(watcher.balanced());
}

TEST(call_sites, random_names_domains_and_holders_pass_the_filter_and_the_window) {
  auto const body = [] {
    std::mt19937 random{4};
    char const* const names[] = {"kept", "also kept", "dropped", "counted"};
    nvtx::domain const domains[] = {nvtx::domain{}, nvtx::domain{"io"}};
    spy watcher;
    lines expected;
    int counted = 0;
    char buffer[16];
    for (int step = 0; step < 4000; ++step) {
      std::size_t const in = random() % 2;
      char const* const name = names[random() % 4];
      range_named(random() % 2 == 0 ? name : std::strcpy(buffer, name), domains[in]);

      std::string const full_name = name + std::string{in == 0 ? "" : "@io"};
      bool const counts = name == names[3];
      if (counts && ++counted == 500) expected.emplace_back("start capture@x3d2");
      if (name != names[2])
        expected.insert(expected.end(), {"push " + full_name, "pop " + full_name});
      if (counts && counted == 600) expected.emplace_back("end capture@x3d2");
    }
    EXPECT_GT(counted, 600);
    EXPECT_EQ(watcher.transcript(), expected);
  };
  in_new_process({{"X3D2_NVTX_FILTER", "-dropped"}, {"X3D2_NVTX_CAPTURE", "counted:500-600"}},
                 body);
}

TEST(call_sites, many_made_up_names_leave_room_for_literals) {
  in_new_process({}, [] {
    counting_tool::attach();
    for (int index = 0; index < 20000; ++index) range_named(std::to_string(index));
    nvtx::label const literal{"literal"};
    range_named(literal);
    EXPECT_TRUE(internals::is_direct_site(literal));
    EXPECT_EQ(std::pair(counting_tool::pushes, counting_tool::pops), std::pair(20001L, 20001L));
  });
}

TEST(call_sites, past_the_limit_still_send_their_ranges) {
  auto const body = [] {
    spy watcher;
    for (unsigned line = 1; line <= 16400; ++line) range_named({"a", __FILE__, line});
    EXPECT_TRUE(watcher.saw("a", 16400));
    EXPECT_TRUE(watcher.balanced());
  };
  in_new_process({}, body, one_warning("past 16,383 call sites"));
}

TEST(call_sites, a_label_tells_its_own) {
  constexpr nvtx::label here{"a"};
  static_assert(here.line() == __LINE__ - 1 && here.unregistered().line() == here.line());
  EXPECT_STREQ(here.file(), __FILE__);
}
