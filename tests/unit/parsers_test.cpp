// The syntax of X3D2_NVTX_FILTER and X3D2_NVTX_CAPTURE.
#include "support.hpp"

#include <x3d2/nvtx/detail/settings/capture_spec.hpp>
#include <x3d2/nvtx/detail/settings/filter.hpp>

#include <random>
#include <string_view>

namespace {

namespace detail = nvtx::detail;
constexpr auto until_exit = detail::capture_spec::until_exit;

bool passes_filter(std::string_view filter, std::string_view name, std::string_view domain) {
  return detail::match_filter(filter, name, domain).passes;
}

std::string random_text(std::mt19937& random, std::string_view alphabet, std::size_t longest) {
  std::string text(random() % (longest + 1), ' ');
  for (char& letter : text) letter = alphabet[random() % alphabet.size()];
  return text;
}

std::string escaped(std::string const& text) {
  std::string result;
  for (char const letter : text) result += {'\\', letter};
  return result;
}

bool glob_model(std::string_view glob, std::string_view text) {
  if (glob.empty()) return text.empty();
  if (glob[0] == '*' && glob_model(glob.substr(1), text)) return true;
  if (text.empty() || (glob[0] != '*' && glob[0] != '?' && glob[0] != text[0])) return false;
  return glob_model(glob.substr(glob[0] == '*' ? 0 : 1), text.substr(1));
}

constexpr std::string_view special = "ab1 ,@:-*?\\/";

}  // namespace

TEST(filter_syntax, examples) {
  EXPECT_TRUE(passes_filter("a", "a", "io"));
  EXPECT_TRUE(passes_filter("a@", "a", ""));
  EXPECT_FALSE(passes_filter("a@", "a", "io"));
  EXPECT_FALSE(passes_filter("a", "A", ""));
  EXPECT_FALSE(passes_filter("-a,a", "a", ""));
  EXPECT_TRUE(passes_filter("-a", "b", ""));
  EXPECT_TRUE(passes_filter("ADIOS2_I/O_*", "ADIOS2_I/O_Step", ""));
  EXPECT_TRUE(passes_filter("m::f(int\\, int) @ functions\r", "m::f(int, int)", "functions"));
  EXPECT_TRUE(passes_filter("\\-a\\ ", "-a ", ""));
  EXPECT_TRUE(passes_filter("caf?", "caf\u00e9", ""));
  EXPECT_FALSE(passes_filter("a\\*", "ab", ""));
  EXPECT_FALSE(passes_filter("*a*a*a*a*a*a*a*a*a*a*b", std::string(10000, 'a'), ""));
  for (char const* malformed : {"-", "a,@io", "a\\", "a@b@c", "- ,a"}) {
    EXPECT_NE(detail::check_filter(malformed).fault, nullptr) << malformed;
  }
}

TEST(filter_syntax, random_lists_agree_with_a_model) {
  std::mt19937 random{1};
  for (int round = 0; round < 20000; ++round) {
    std::string const name = random_text(random, "ab", 4);
    std::string const domain = random_text(random, "ab", 1);
    std::string filter;
    bool has_include = false;
    bool included = false;
    bool excluded = false;
    for (auto entries = random() % 4; entries > 0; --entries) {
      bool const excludes = random() % 3 == 0;
      bool const any_domain = random() % 2 == 0;
      std::string const name_glob = random_text(random, "ab*?", 3) + "ab*?"[random() % 4];
      std::string const domain_glob = random_text(random, "ab*?", 2);
      filter += random_text(random, " \t,", 2) + (excludes ? "-" : "") + name_glob;
      filter += (any_domain ? "" : "@" + domain_glob) + random_text(random, " \r\n", 2) + ",";
      bool const hit =
          glob_model(name_glob, name) && (any_domain || glob_model(domain_glob, domain));
      has_include |= !excludes;
      (excludes ? excluded : included) |= hit;
    }
    ASSERT_EQ(detail::check_filter(filter).fault, nullptr) << filter;
    ASSERT_EQ(passes_filter(filter, name, domain), !excluded && (included || !has_include))
        << filter << " on " << name << "@" << domain;
  }
}

TEST(capture_syntax, examples) {
  struct example {
    char const* text;
    char const* name;
    std::uint64_t first;
    std::uint64_t last;
  };
  for (auto const& [text, name, first, last] :
       {example{"loop1", "loop1", 1, until_exit}, example{"loop1:7", "loop1", 7, 7},
        example{"loop1:7-", "loop1", 7, until_exit}, example{"m::step:3", "m::step", 3, 3},
        example{"m::step", "m::step", 1, until_exit}, example{"a*", "a*", 1, until_exit},
        example{"loop1: 10-20", "loop1", 10, 20}, example{"loop1 :\t7 ", "loop1", 7, 7},
        example{"level\\:3", "level:3", 1, until_exit},
        example{", loop1:101 - 200 ,\r\n", "loop1", 101, 200}}) {
    auto const spec = detail::parse_capture(text);
    EXPECT_TRUE(spec.is_set() && spec.target.selects(name, "any", detail::wildcards::off)) << text;
    EXPECT_FALSE(spec.target.selects("ab", "any", detail::wildcards::off)) << text;
    EXPECT_EQ(std::pair(spec.first, spec.last), std::pair(first, last)) << text;
  }
  for (char const* malformed : {"a:0", "a:1-0", "a:3-2", "a:1x", "a:1-2-3", "a:1.5", ":3", "a,b",
                                "a@b@c", "a\\", "a:99999999999999999999", "a:3@io"}) {
    EXPECT_NE(detail::parse_capture(malformed).fault, nullptr) << malformed;
  }
}

TEST(both_syntaxes, any_name_can_be_written_with_escapes) {
  std::mt19937 random{2};
  for (int round = 0; round < 20000; ++round) {
    std::string const name = random_text(random, special, 5) + special[random() % special.size()];
    std::string const domain = random_text(random, special, 3);
    std::string const target = " " + escaped(name) + "@" + escaped(domain);
    ASSERT_TRUE(passes_filter(target + " ", name, domain)) << target;
    ASSERT_FALSE(passes_filter(target + " ", name + "a", domain)) << target;

    std::uint64_t const first = 1 + random() % 1000;
    std::uint64_t const last = first + random() % 1000;
    std::string const window = target + ":" + std::to_string(first) + "-" + std::to_string(last);
    auto const spec = detail::parse_capture(window);
    ASSERT_TRUE(spec.is_set() && spec.first == first && spec.last == last) << window;
    ASSERT_TRUE(spec.target.selects(name, domain, detail::wildcards::off)) << window;
  }
}

TEST(both_syntaxes, random_text_is_refused_or_makes_sense) {
  std::mt19937 random{3};
  for (int round = 0; round < 50000; ++round) {
    std::string const text = random_text(random, special, 10);
    // Exactly sized, so that AddressSanitizer sees a read past the end.
    std::vector<char> const bytes(text.begin(), text.end());
    std::string_view const view{bytes.data(), bytes.size()};
    auto const spec = detail::parse_capture(view);
    bool const blank = text.find_first_not_of(" ,") == std::string::npos;
    ASSERT_EQ(spec.is_set() || spec.fault != nullptr, !blank) << text;
    ASSERT_TRUE(!spec.is_set() || (spec.first >= 1 && spec.first <= spec.last)) << text;
    if (detail::check_filter(view).fault == nullptr) {
      ASSERT_EQ(passes_filter(view, "ab", ""), passes_filter(" ," + text + ", ", "ab", "")) << text;
    }
  }
}
