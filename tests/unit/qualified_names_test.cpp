// X3D2_NVTX_QUALIFIED_FUNC_RANGE, on the signatures of whichever compiler builds this.
#include "support.hpp"

#include <x3d2/nvtx/detail/runtime/signature.hpp>

#include <array>
#include <functional>
#include <map>
#include <random>

namespace fluid {

struct solver {
  solver() { X3D2_NVTX_QUALIFIED_FUNC_RANGE(); }
  ~solver() { X3D2_NVTX_QUALIFIED_FUNC_RANGE(); }
  void step(int, char const*) const& { X3D2_NVTX_QUALIFIED_FUNC_RANGE(); }
  static void write() noexcept { X3D2_NVTX_QUALIFIED_FUNC_RANGE_IN(io); }
  void operator()(int) { X3D2_NVTX_QUALIFIED_FUNC_RANGE(); }
  void operator[](int) { X3D2_NVTX_QUALIFIED_FUNC_RANGE(); }
  void operator<<(int) { X3D2_NVTX_QUALIFIED_FUNC_RANGE(); }
  void operator>(int) { X3D2_NVTX_QUALIFIED_FUNC_RANGE(); }
  explicit operator bool() const {
    X3D2_NVTX_QUALIFIED_FUNC_RANGE();
    return true;
  }
};

template <class Number, int Order>
struct stencil {
  template <class Field>
  static std::map<int, std::function<void(Number)>> const* apply(Field) {
    X3D2_NVTX_QUALIFIED_FUNC_RANGE();
    return nullptr;
  }
};

inline void (*returns_a_function(int))(double) {
  X3D2_NVTX_QUALIFIED_FUNC_RANGE();
  return nullptr;
}

template <class Number>
auto deduces(Number value) -> decltype(value < 2) {
  X3D2_NVTX_QUALIFIED_FUNC_RANGE();
  return false;
}

namespace {

void operator_split() {
  X3D2_NVTX_QUALIFIED_FUNC_RANGE();
  [](int) { X3D2_NVTX_QUALIFIED_FUNC_RANGE(); }(1);
  [](auto) mutable { X3D2_NVTX_QUALIFIED_FUNC_RANGE(); }(1);
}

}  // namespace
}  // namespace fluid

TEST(qualified_names, hold_the_scopes_and_nothing_else) {
  for (int round = 0; round < 2; ++round) {  // the second finds each site known
    spy watcher;
    {
      fluid::solver solver;
      solver.step(1, "");
      fluid::solver::write();
      solver(1);
      solver[1];
      solver << 1;
      static_cast<void>(solver > 1);
      EXPECT_TRUE(static_cast<bool>(solver));
    }
    fluid::stencil<std::array<float, 2>, (2 > 1)>::apply([] {});
    fluid::returns_a_function(1);
    fluid::deduces(1);
    fluid::operator_split();

    lines names;
    for (auto const& seen : watcher.ranges()) {
      EXPECT_TRUE(seen.registered && seen.closed);
      names.push_back(seen.name + (seen.domain.empty() ? "" : "@" + seen.domain));
    }
    EXPECT_EQ(names, (lines{"fluid::solver::solver", "fluid::solver::step",
                            "fluid::solver::write@io", "fluid::solver::operator()",
                            "fluid::solver::operator[]", "fluid::solver::operator<<",
                            "fluid::solver::operator>", "fluid::solver::operator bool",
                            "fluid::solver::~solver", "fluid::stencil::apply",
                            "fluid::returns_a_function", "fluid::deduces", "fluid::operator_split",
                            "fluid::operator_split::lambda", "fluid::operator_split::lambda"}));
  }
}

TEST(qualified_names, are_what_the_filter_and_the_window_see) {
  auto const body = [] {
    spy watcher;
    for (int step = 0; step < 2; ++step) fluid::solver{}.step(1, "");
    EXPECT_EQ(watcher.transcript(),
              (lines{"push fluid::solver::step", "pop fluid::solver::step", "start capture@x3d2",
                     "push fluid::solver::step", "pop fluid::solver::step", "end capture@x3d2"}));
  };
  in_new_process({{"X3D2_NVTX_FILTER", "*::step"}, {"X3D2_NVTX_CAPTURE", "fluid::solver::step:2"}},
                 body);
}

TEST(qualified_names, any_text_is_read_to_an_end) {
  char const* const pieces[] = {"a", " ",       "::",       "<",        ">",      "(",
                                ")", "<lambda", "operator", "decltype", " const", "(lambda"};
  std::mt19937 random{5};
  for (int round = 0; round < 20000; ++round) {
    std::string text;
    for (auto count = random() % 8; count > 0; --count)
      text += pieces[random() % std::size(pieces)];
    std::vector<char> const exact(text.begin(), text.end());  // for AddressSanitizer
    nvtx::detail::qualified_name const name{{exact.data(), exact.size()}};
    ASSERT_LE(name.text().size(), text.size()) << text;
  }
}
