// Every name of <x3d2/nvtx/testing.hpp> in release 1.0.0. The standard ones come with it.
#include <x3d2/nvtx/testing.hpp>

#include <x3d2/nvtx.hpp>

#include <cstdlib>
#include <sstream>

namespace nvtx = x3d2::nvtx;
using namespace nvtx::testing;

namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

struct fixture : spy {
  using spy::count;
};

/// What a verdict needs of GoogleTest's AssertionResult.
struct assertion {
  bool passed;
  std::string text{};
  char const* failure_message() const { return text.c_str(); }
  assertion operator<<(std::string const& more) const { return {passed, text + more}; }
};

void as_values() {
  event const whole{event_kind::counter,
                    "name",
                    "domain",
                    std::this_thread::get_id(),
                    1,
                    true,
                    0xffU,
                    2,
                    number{0.5},
                    3,
                    "file",
                    4};
  range const open{whole, 1, std::nullopt, false};
  event const& base = open;
  require(base.kind == event_kind::counter && base.range_id == 3 && base.line == 4);
  require(open.depth == 1 && !open.parent &&
          std::holds_alternative<std::monostate>(event{}.payload));

  verdict const failed{false, "why"};
  auto const& [passed, message] = failed;
  assertion const converted = failed;
  std::ostringstream out;
  out << failed << verdict{};
  require(!passed && !failed && message == converted.text && out.str() == "whypassed");
}

}  // namespace

int main() {
  as_values();
  verdict (*const available)() = spy::available;
  require(available().passed);
  fixture seen;
  unsigned const line = __LINE__ + 2;
  {
    X3D2_NVTX_RANGE("outer", nvtx::color{1}, nvtx::category{2}, nvtx::payload{-3});
    X3D2_NVTX_RANGE("inner", nvtx::payload{4U});
    nvtx::mark(nvtx::domain{"io"}, "mark");
    nvtx::async_range const flight{"flight"};
  }
  auto const count = &spy::count;
  require(seen.balanced() && seen.saw("inner", X3D2_NVTX) && seen.saw("mark", X3D2_NVTX, "io"));
  require((seen.*count)("mark", "io") == X3D2_NVTX && seen.count("mark") == 0);
  if (X3D2_NVTX == 0) return seen.events().empty() ? 0 : 1;

  require(seen.nested("outer", "inner") && !seen.nested("outer", "inner", "io"));
  require(seen.transcript() == std::vector<std::string>{"push outer", "push inner", "mark mark@io",
                                                        "start flight", "end flight", "pop inner",
                                                        "pop outer"});
  std::vector<event> const events = seen.events();
  event const& outer = events[0];
  require(outer.kind == event_kind::push && outer.name == "outer" && outer.domain.empty());
  require(outer.thread == std::this_thread::get_id() && outer.thread_number == 1 &&
          outer.registered);
  require(outer.color == 0xff000001 && outer.category == 2 &&
          outer.payload == number{std::int64_t{-3}});
  require(outer.file == __FILE__ && outer.line == line);
  require(events[2].kind == event_kind::mark && events[3].kind == event_kind::start);
  require(events[4].kind == event_kind::end && events[4].range_id == events[3].range_id);
  range const inner = seen.ranges()[1];
  require(events[5].kind == event_kind::pop && std::get<std::uint64_t>(inner.payload) == 4);
  require(inner.depth == 1 && inner.parent == std::optional<std::size_t>{0} && inner.closed);
  seen.clear();
  return seen.events().empty() ? 0 : 1;
}
