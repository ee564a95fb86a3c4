// Preloaded into any program, writes what the spy saw to the file that TRANSCRIPT names.
#include <x3d2/nvtx/testing.hpp>

#include <cstdlib>
#include <fstream>
#include <type_traits>

namespace {

x3d2::nvtx::testing::spy* spy = nullptr;

template <class Number>
Number printable(Number value) {
  return value;
}

std::string printable(std::string const& text) {
  std::string digits;
  for (char const byte : text) {
    for (int const shift : {4, 0}) digits += "0123456789abcdef"[byte >> shift & 15];
  }
  return digits;
}

__attribute__((constructor)) void begin_watching() {
  unsetenv("LD_PRELOAD");  // not into the program's children, such as a symboliser
  spy = new x3d2::nvtx::testing::spy;
}

__attribute__((destructor)) void write_transcript() {
  std::ofstream out{std::getenv("TRANSCRIPT")};
  out.precision(17);
  auto const lines = spy->transcript();
  auto const events = spy->events();
  for (std::size_t at = 0; at < events.size(); ++at) {
    auto const& seen = events[at];
    out << lines[at] << '\t' << seen.thread_number << '\t' << seen.color.value_or(0) << '\t'
        << seen.category << '\t';
    std::visit(
        [&](auto value) {
          if constexpr (std::is_arithmetic_v<decltype(value)>) out << value;
        },
        seen.payload);
    out << '\t' << seen.file << '\t' << seen.line << '\t' << static_cast<int>(seen.unit) << '\t'
        << seen.category_name << '\t' << seen.thread_name << '\t';
    for (auto const& [name, value] : seen.fields) {
      out << printable(name) << ':' << value.index() << ':';
      std::visit([&](auto const& held) { out << printable(held) << ' '; }, value);
    }
    out << '\n';
  }
}

}  // namespace
