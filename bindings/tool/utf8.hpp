// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <cwchar>
#include <string_view>

#include "event.hpp"

namespace x3d2::nvtx::tool {

/// How many of at most `most` elements, of `width` bytes each, come before one that is all zeros.
inline std::size_t count_before_zero(char const* first, std::size_t most,
                                     std::size_t width) noexcept {
  if (width == 1) return strnlen(first, std::min<std::size_t>(most, PTRDIFF_MAX));
  std::size_t count = 0;
  for (; count < most; ++count, first += width) {
    if (std::all_of(first, first + width, [](char byte) { return byte == 0; })) break;
  }
  return count;
}

/// Text of any width as UTF-8, for as long as this and a narrow original live. In a wide one, a
/// value that is no code point becomes U+FFFD.
class utf8_text {
 public:
  utf8_text() = default;
  utf8_text(utf8_text const&) = delete;
  utf8_text& operator=(utf8_text const&) = delete;
  ~utf8_text() { std::free(bytes_); }

  /// The letters are of 1, 2 or 4 bytes, and need not be aligned.
  void assign(char const* letters, std::size_t count, std::size_t width) noexcept {
    text = {letters, width == 1 ? count : 0};
    if (width == 1 || count == 0) return;
    int const programs_errno = errno;
    std::free(bytes_);
    bytes_ = static_cast<char*>(std::malloc(4 * count + 1));
    errno = programs_errno;
    if (bytes_ == nullptr) return;
    auto const letter = [&](std::size_t at) -> char32_t {
      if (width == 2) return load<std::uint16_t>(letters + 2 * at);
      return load<char32_t>(letters + 4 * at);
    };
    char* end = bytes_;
    for (std::size_t at = 0; at < count; ++at) {
      char32_t point = letter(at);
      if (width == 2 && point >> 10 == 0x36 && at + 1 < count && letter(at + 1) >> 10 == 0x37) {
        point = 0x10000 + ((point & 0x3ff) << 10 | (letter(++at) & 0x3ff));
      }
      end = encode(point > 0x10ffff || point >> 11 == 0x1b ? 0xfffd : point, end);
    }
    text = {bytes_, static_cast<std::size_t>(end - bytes_)};
  }

  std::string_view text;

 private:
  static char* encode(char32_t point, char* to) noexcept {
    constexpr char32_t first_byte[] = {0, 0xc0, 0xe0, 0xf0};
    int more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    *to++ = static_cast<char>(first_byte[more] | point >> 6 * more);
    while (more-- > 0) *to++ = static_cast<char>(0x80 | (point >> 6 * more & 0x3f));
    return to;
  }

  char* bytes_ = nullptr;
};

/// The text of a narrow or a wide string, for as long as this lives.
template <class Letter>
class utf8 {
 public:
  explicit utf8(char const* given) noexcept : text{text_or_empty(given)} {}

  std::string_view const text;
};

template <>
class utf8<wchar_t> : public utf8_text {
 public:
  explicit utf8(wchar_t const* given) noexcept {
    if (given == nullptr) return;
    assign(reinterpret_cast<char const*>(given), std::wcslen(given), sizeof *given);
  }
};

}  // namespace x3d2::nvtx::tool
