// What release 1.1.0 added to the C++ API. The programs of 1.0.0 use the rest.
#include <x3d2/nvtx.hpp>

#include <cstdlib>
#include <functional>
#include <optional>
#include <string>

#if !defined(X3D2_NVTX_VERSION) || X3D2_NVTX_VERSION < 10100
#error "the version can be tested by the preprocessor"
#endif

namespace nvtx = x3d2::nvtx;

struct io {
  static constexpr char const* name = "io";
};

template struct x3d2::nvtx::bytes<long>;
template struct x3d2::nvtx::flops<double>;
template void x3d2::nvtx::pop_named<io>(nvtx::label) noexcept;

namespace {

enum class palette : unsigned { green = 0x76b900 };

constexpr nvtx::rgb orange{255, 128U, -1L};
constexpr nvtx::category solving{2, "solving"};
constexpr nvtx::bytes page{4096};
constexpr nvtx::label placed{"placed", "mine.cpp", 7};
nvtx::domain const net{"net"};

static_assert(orange.argb == 0xffff8000 && nvtx::rgb{300, 0, 1}.argb == 0xffff0001);
static_assert(nvtx::color{palette::green}.argb == 0xff76b900);
static_assert(solving.name[0] == 's' && nvtx::category{1}.name == nullptr);
static_assert(std::is_same_v<decltype(nvtx::flops{1.5}), nvtx::flops<double>>);
static_assert(std::is_same_v<decltype(page), nvtx::bytes<int> const> && page.value == 4096);
static_assert(std::is_base_of_v<nvtx::color, nvtx::rgb> &&
              std::is_base_of_v<nvtx::payload<int>, nvtx::bytes<int>> &&
              std::is_base_of_v<nvtx::payload<int>, nvtx::flops<int>>);
static_assert(std::string_view{placed.file()} == "mine.cpp" && placed.line() == 7);
static_assert(noexcept(nvtx::pop_named("")) && noexcept(nvtx::name_thread("")));

void require(bool holds) {
  if (!holds) std::abort();
}

struct brand : nvtx::rgb {
  constexpr brand() : rgb{1, 2, 3} {}
};
struct own_category : nvtx::category {
  using category::category;
};
struct words : nvtx::bytes<long> {
  explicit constexpr words(long count) : bytes{8 * count} {}
};

void attributes() {
  nvtx::mark("a", page, orange);      // => mark a, payload=4096, unit=bytes, color=ffff8000
  nvtx::mark("b", nvtx::flops{2.5});  // => mark b, payload=2.5, unit=flops
  nvtx::mark("c", solving);           // => mark c, category=2, category_name=solving
  nvtx::mark("d",
             nvtx::category{3, std::string{"own"}});  // => mark d, category=3, category_name=own
  nvtx::mark("e", nvtx::rgb{brand{}},
             nvtx::category{own_category{4}});   // => mark e, category=4, color=ff010203
  nvtx::mark("f", nvtx::bytes<long>{words{2}});  // => mark f, payload=16, unit=bytes
  nvtx::payload<int> const& plain = page;
  nvtx::color const sliced = orange;
  nvtx::mark("g", plain, sliced);  // => mark g, payload=4096, color=ffff8000

  auto const [id, name] = solving;
  auto const [argb] = orange;
  auto const [count] = page;
  require(id == 2 && name == solving.name && argb == sliced.argb && count == 4096);
  require(std::invoke(&nvtx::label::line, placed) == 7);
  require(std::invoke(&nvtx::label::file, placed) == placed.file());
}

void functions() {
  void (*const close)(nvtx::label) noexcept = nvtx::pop_named;
  void (*const close_in)(nvtx::domain, nvtx::label) = &nvtx::pop_named;
  auto const call_me = &nvtx::name_thread;
  nvtx::push("a");                                      // => push a
  close("a");                                           // => pop a
  nvtx::push<io>("b");                                  // => push b@io
  nvtx::pop_named<io>(std::string{"b"});                // => pop b@io
  for (char const* name : {"c", "d"}) push(net, name);  // => push c@net; push d@net
  close_in(net, "d");                                   // => pop d@net
  pop_named(net, std::string_view{"c"});                // => pop c@net

  call_me("first");
  nvtx::mark("e");  // => mark e, thread_name=first
  using nvtx::name_thread;
  name_thread(std::string{"second"});
  nvtx::mark("f");  // => mark f, thread_name=second
}

}  // namespace

namespace fluid {

struct solver {
  static void step() {
    X3D2_NVTX_QUALIFIED_FUNC_RANGE();       // => push fluid::solver::step, here
    X3D2_NVTX_QUALIFIED_FUNC_RANGE_IN(io);  // => push fluid::solver::step@io
  }  // => pop fluid::solver::step@io; pop fluid::solver::step
};

void when(std::optional<int> const& set) {
  X3D2_NVTX_RANGE_IF(set, "a", page);                 // => push a, payload=4096, unit=bytes, here
  X3D2_NVTX_RANGE_IF(set, net, "b");                  // => push b@net
  X3D2_NVTX_RANGE_IF_IN(io, *set == 1, "c");          // => push c@io
  X3D2_NVTX_FUNC_RANGE_IF(std::is_same_v<int, int>);  // => push when
  X3D2_NVTX_FUNC_RANGE_IF_IN(io, set);                // => push when@io
  X3D2_NVTX_RANGE_IF(!set, (std::abort(), "never"));
  X3D2_NVTX_FUNC_RANGE_IF(false);
}  // => pop when@io; pop when; pop c@io; pop b@net; pop a

}  // namespace fluid

int main() {
  attributes();
  functions();
  fluid::solver::step();
  fluid::when(1);
}
