// Each header of release 1.0.0 as a file's only one, with the standard names that its API uses.
#ifdef ONLY_nvtx
#include <x3d2/nvtx.hpp>
void use_nvtx() {
  [[maybe_unused]] std::size_t const size = sizeof(std::int64_t) + sizeof(std::uint64_t);
  X3D2_NVTX_RANGE(std::string_view{"nvtx"});  // => push nvtx; pop nvtx
}
#endif

#ifdef ONLY_async_range
#include <x3d2/nvtx/async_range.hpp>
void use_async_range() {
  using namespace x3d2::nvtx;
  async_range const range{domain{"d"}, std::string_view{"a"}, color{1}};  // => start a@d; end a@d
}
#endif

#ifdef ONLY_attributes
#include <x3d2/nvtx/attributes.hpp>
static_assert(x3d2::nvtx::color{std::uint32_t{1}}.argb > x3d2::nvtx::category{1}.id);
static_assert(x3d2::nvtx::payload<std::int64_t>{2}.value == 2);
#endif

#ifdef ONLY_counter
#include <x3d2/nvtx/counter.hpp>
void use_counter() {
  using namespace x3d2::nvtx;
  counter(domain{"d"}, std::string_view{"c"}, std::uint64_t{1});  // => mark c@d, payload=1
}
#endif

#ifdef ONLY_domain
#include <x3d2/nvtx/domain.hpp>
x3d2::nvtx::domain const global{std::string_view{x3d2::nvtx::default_domain::name}};
static_assert(x3d2::nvtx::label{"a"}.text() == "a");
#endif

#ifdef ONLY_format
#include <x3d2/nvtx/format.hpp>
void use_format() {
  X3D2_NVTX_RANGE(fmt::format("{}", 1));             // => push 1
  X3D2_NVTX_RANGE_FMT("{}", std::string_view{"f"});  // => push f; pop f; pop 1
}
#endif

#ifdef ONLY_label
#include <x3d2/nvtx/label.hpp>
constexpr std::string_view text = x3d2::nvtx::label{"abc"}.text();
static_assert(text.substr(std::size_t{1}) == "bc");
#endif

#ifdef ONLY_macros
#include <x3d2/nvtx/macros.hpp>
void use_macros() {
  using namespace x3d2::nvtx;
  X3D2_NVTX_RANGE(domain{}, std::string_view{"m"}, payload{1});  // => push m, payload=1
  scoped_range const range{"s"};                                 // => push s; pop s; pop m
}
#endif

#ifdef ONLY_mark
#include <x3d2/nvtx/mark.hpp>
void use_mark() {
  using namespace x3d2::nvtx;
  mark(domain{"d"}, std::string_view{"m"}, category{1});  // => mark m@d, category=1
}
#endif

#ifdef ONLY_push_pop
#include <x3d2/nvtx/push_pop.hpp>
void use_push_pop() {
  using namespace x3d2::nvtx;
  push<default_domain>(std::string_view{"p"}, color{1});  // => push p
  pop(domain{});                                          // => pop p
}
#endif

#ifdef ONLY_scoped_range
#include <x3d2/nvtx/scoped_range.hpp>
void use_scoped_range() {
  using namespace x3d2::nvtx;
  scoped_range const range{domain{"d"}, std::string_view{"s"}, color{1}};  // => push s@d; pop s@d
}
#endif

#ifdef ONLY_status
#include <x3d2/nvtx/status.hpp>
char const* use_status() {
  x3d2::nvtx::set_enabled(x3d2::nvtx::enabled());
  return to_string(x3d2::nvtx::status());
}
#endif

#ifdef ONLY_c_api
#include <x3d2/nvtx.h>
static_assert(sizeof(x3d2_nvtx_range) == size_t{3} * sizeof(uint64_t));
#endif

#ifdef ONLY_tool
#include <x3d2/nvtx/tool.h>
extern "C" x3d2_nvtx_tool_site_fn own_site;
extern "C" void own_site(void const*, char const*, char const*, unsigned) {}
static_assert(sizeof X3D2_NVTX_TOOL_SITE_SYMBOL == sizeof "x3d2_nvtx_tool_site_v1");
#endif

#ifndef ALONE
void use_nvtx(), use_async_range(), use_counter(), use_format(), use_macros(), use_mark();
void use_push_pop(), use_scoped_range();
char const* use_status();

int main() {
  use_nvtx();
  use_async_range();
  use_counter();
  use_format();
  use_macros();
  use_mark();
  use_push_pop();
  use_scoped_range();
  return use_status() != nullptr ? 0 : 1;
}
#endif
