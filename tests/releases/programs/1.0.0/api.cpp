// Every name of <x3d2/nvtx.hpp> and <x3d2/nvtx/format.hpp> in release 1.0.0.
#include <x3d2/nvtx.hpp>
#include <x3d2/nvtx/format.hpp>

#include <cstdlib>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace nvtx = x3d2::nvtx;

struct io {
  static constexpr char const* name = "io";
};
struct silent {
  static constexpr char const* name = "silent";
  static constexpr bool enabled = false;
};
struct heir : nvtx::default_domain {};

template class x3d2::nvtx::scoped_range_in<io>;
template class x3d2::nvtx::async_range_in<io>;
template struct x3d2::nvtx::payload<short>;
template void x3d2::nvtx::mark<io, nvtx::color>(nvtx::label, nvtx::color) noexcept;
template void x3d2::nvtx::push<io>(nvtx::label) noexcept;
template void x3d2::nvtx::pop<io>() noexcept;
template void x3d2::nvtx::counter<io, long>(nvtx::label, long) noexcept;

namespace {

enum class phase : unsigned char { setup = 1, solve };

constexpr nvtx::color green{0x76b900};
constexpr nvtx::category solving{phase::solve};
constexpr nvtx::payload three{3};
constexpr nvtx::label constant = "constant";
constexpr nvtx::domain nowhere;
nvtx::domain const net{"net"};

static_assert(green.argb == 0xff76b900 && nvtx::color{0x80000001U}.argb == 0x80000001);
static_assert(solving.id == 2 && nvtx::category{7L}.id == 7 && three.value == 3);
static_assert(std::is_same_v<decltype(nvtx::payload{1.5F}), nvtx::payload<float>>);
static_assert(std::is_same_v<decltype(nvtx::payload{three}), nvtx::payload<int>>);
static_assert(std::is_same_v<decltype(three.value), int>);
static_assert(std::is_same_v<decltype(green.argb), std::uint32_t>);
static_assert(constant.text() == "constant" && constant.unregistered().text().size() == 8);
static_assert(nvtx::label{std::string_view{"abc", 2}}.text() == "ab");
static_assert(std::is_same_v<decltype(constant.text()), std::string_view>);
static_assert(std::string_view{nvtx::default_domain::name}.empty());
static_assert(std::string_view{to_string(nvtx::state::no_tool)} == "no tool");
static_assert(static_cast<int>(nvtx::state::compiled_out) == 0 &&
              static_cast<int>(nvtx::state::active) == 3);

static_assert(std::is_same_v<nvtx::scoped_range, nvtx::scoped_range_in<nvtx::default_domain>>);
static_assert(std::is_same_v<nvtx::async_range, nvtx::async_range_in<nvtx::default_domain>>);
static_assert(!std::is_move_constructible_v<nvtx::scoped_range>);
static_assert(std::is_nothrow_constructible_v<nvtx::scoped_range, char const*, nvtx::color>);
static_assert(std::is_nothrow_move_assignable_v<nvtx::async_range>);
static_assert(!std::is_copy_constructible_v<nvtx::async_range>);
static_assert(std::is_trivially_copyable_v<nvtx::label> &&
              std::is_trivially_copyable_v<nvtx::domain> &&
              std::is_trivially_copyable_v<nvtx::color>);
static_assert(!std::is_convertible_v<int, nvtx::color> &&
              !std::is_convertible_v<char const*, nvtx::domain>);
static_assert(noexcept(nvtx::mark("")) && noexcept(nvtx::pop()) && noexcept(nvtx::status()));

void require(bool holds) {
  if (!holds) std::abort();
}

void functions() {
  nvtx::push("a", three, green, solving);  // => push a, category=2, payload=3, color=ff76b900, here
  nvtx::push<io>(std::string{"b"});        // => push b@io
  nvtx::push(net, std::string_view{"cd", 1}, nvtx::payload{-1LL});  // => push c@net, payload=-1
  nvtx::pop();                                                      // => pop a
  nvtx::pop<io>();                                                  // => pop b@io
  nvtx::pop(nvtx::domain{std::string{"net"}});                      // => pop c@net
  nvtx::mark(constant, nvtx::payload{0.5});                         // => mark constant, payload=0.5
  nvtx::mark<io>(constant.unregistered(), green);       // => mark constant@io, color=ff76b900
  nvtx::mark(nowhere, {"d", "mine.cpp", 7});            // => mark d, at=mine.cpp:7
  nvtx::mark<heir>(static_cast<char const*>(nullptr));  // => mark (null)
  nvtx::mark("e", nvtx::payload{true});                 // => mark e, payload=1
  nvtx::counter("f", 2U);                               // => mark f, payload=2
  nvtx::counter<io>("g", 2.5F);                         // => mark g@io, payload=2.5
  nvtx::counter(net, "h", phase::setup);                // => mark h@net, payload=1
  nvtx::push<silent>("never");
  nvtx::mark<silent>("never");
  nvtx::counter<silent>("never", 1);
  nvtx::pop<silent>();
}

void by_lookup() {
  push(net, "found");    // => push found@net
  pop(net);              // => pop found@net
  mark("found", green);  // => mark found
  using nvtx::counter, x3d2::nvtx::scoped_range;
  counter("declared", 1);                   // => mark declared, payload=1
  scoped_range const declared{"declared"};  // => push declared; pop declared
}

void by_address() {
  void (*const open)(nvtx::label) noexcept = nvtx::push;
  void (*const close)() = &nvtx::pop;
  void (*const open_in)(nvtx::domain, nvtx::label, nvtx::category) = &nvtx::push;
  void (&close_in)(nvtx::domain) = nvtx::pop;
  void (*const sample)(nvtx::domain, nvtx::label, double) = nvtx::counter;
  std::function<void(nvtx::label)> const note = static_cast<void (*)(nvtx::label)>(nvtx::mark<io>);
  open("opened");              // => push opened, here
  close();                     // => pop opened
  open_in(net, "b", solving);  // => push b@net, category=2
  close_in(net);               // => pop b@net
  sample(net, "c", 4);         // => mark c@net, payload=4
  note("d");                   // => mark d@io

  nvtx::scoped_range range{"e"};                 // => push e
  std::invoke(&nvtx::scoped_range::end, range);  // => pop e
  nvtx::async_range flight{"f"};                 // => start f
  std::invoke(&nvtx::async_range::end, flight);  // => end f
  require(std::invoke(&nvtx::label::text, std::invoke(&nvtx::label::unregistered, constant)) ==
          "constant");
  require(green.*&nvtx::color::argb != solving.*&nvtx::category::id);
}

struct timed : nvtx::scoped_range_in<io> {
  using scoped_range_in::scoped_range_in;
};
struct request : nvtx::async_range {
  explicit request(nvtx::label name) : nvtx::async_range{name, green} {}
};
struct brand : nvtx::color {
  constexpr brand() : color{0x123456} {}
};
struct own_label : nvtx::label {
  using label::label;
};
struct own_domain : nvtx::domain {
  own_domain() : domain{"own"} {}
};
struct look {
  nvtx::label name;
  nvtx::color color;
  nvtx::domain where;
};
struct own_text {
  operator std::string_view() const { return "converted"; }
};

void as_types() {
  timed{"derived", solving}.end();  // => push derived@io, category=2; pop derived@io
  request{"asked"}.end();           // => start asked, color=ff76b900, here; end asked
  nvtx::mark(own_domain{}, own_label{"sliced"}, nvtx::color{brand{}});  // => mark sliced@own
  auto const [name, color, where] = look{"held", green, {}};
  nvtx::mark(where, name, color);  // => mark held, color=ff76b900
  nvtx::mark(own_text{});          // => mark converted

  auto [argb] = green;
  auto [value] = three;
  require(argb == 0xff76b900 && value == 3);
  nvtx::color changed = green;
  changed.argb = 0xff000001;
  nvtx::category other = solving;
  other.id = 9;
  nvtx::mark("set", changed, other);  // => mark set, category=9, color=ff000001

  std::optional<nvtx::scoped_range> later;
  later.emplace(net, "later");                                      // => push later@net
  later.reset();                                                    // => pop later@net
  auto heap = std::make_unique<nvtx::scoped_range_in<io>>("heap");  // => push heap@io
  heap = nullptr;                                                   // => pop heap@io
  nvtx::scoped_range_in<silent> const never{"never"};
}

void asynchronous() {
  nvtx::async_range none;
  none.end();
  std::vector<nvtx::async_range> flights;
  flights.emplace_back("a", three);    // => start a, payload=3
  flights.emplace_back(net, "b");      // => start b@net
  flights[0] = std::move(flights[1]);  // => end a
  std::swap(none, flights[0]);
  std::thread{[moved = std::move(none)]() mutable { moved.end(); }}.join();  // => end b@net
  nvtx::async_range_in<io> const tagged{"c"};  // => start c@io; end c@io
}

template <class Tag>
void macros() {
  int runs = 0;
  auto const [first, second] = std::pair{"bound", 2};
  {
    X3D2_NVTX_FUNC_RANGE();                         // => push macros, here
    X3D2_NVTX_FUNC_RANGE_IN(Tag);                   // => push macros@io
    X3D2_NVTX_RANGE(first, nvtx::payload{++runs});  // => push bound, payload=1
    X3D2_NVTX_RANGE(net, std::string{__func__});    // => push macros@net
  }  // => pop macros@net; pop bound; pop macros@io; pop macros
  require(runs == (nvtx::status() == nvtx::state::active ? 1 : 0));
  {
    X3D2_NVTX_RANGE_IN(Tag, "a", green);  // => push a@io, color=ff76b900, here
    X3D2_NVTX_RANGE_IN(silent, "never");
    X3D2_NVTX_RANGE_FMT("plain");                                 // => push plain
    X3D2_NVTX_RANGE_FMT("{} {:02}", std::string{first}, second);  // => push bound 02
    X3D2_NVTX_RANGE_FMT_IN(Tag, "b {}", 1.5);                     // => push b 1.5@io, here
  }  // => pop b 1.5@io; pop bound 02; pop plain; pop a@io
}

void the_switch() {
  auto const is_on = &nvtx::enabled;
  auto const turn = nvtx::set_enabled;
  nvtx::state (*const ask)() = nvtx::status;
  auto const in_words = &nvtx::to_string;
  nvtx::push("across");  // => push across
  turn(false);
  require(!is_on() && ask() == (X3D2_NVTX ? nvtx::state::disabled : nvtx::state::compiled_out));
  require(std::string{in_words(ask())} == (X3D2_NVTX ? "disabled" : "compiled out"));
  nvtx::mark("never");
  nvtx::pop();  // => pop across
  nvtx::set_enabled(true);
  require(nvtx::enabled() == (X3D2_NVTX != 0));
}

}  // namespace

int main() {
  functions();
  by_lookup();
  by_address();
  as_types();
  asynchronous();
  macros<io>();
  the_switch();
}
