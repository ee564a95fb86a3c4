// One line on standard error, with no allocation and none of stdio's locks.
#pragma once

#include <x3d2/nvtx/detail/state.hpp>

#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

/// Pieces may be users' text: control codes become `?`, and a long piece is cut.
X3D2_NVTX_DETAIL_COLD void warn(std::initializer_list<std::string_view> pieces) noexcept {
  constexpr std::size_t longest_piece = 200;
  char line[1024] = "x3d2-nvtx: ";
  std::size_t size = std::string_view{line}.size();
  for (std::string_view const piece : pieces) {
    for (std::size_t at = 0; at < piece.size() && at < longest_piece && size + 1 < sizeof line;) {
      auto const byte = static_cast<unsigned char>(piece[at++]);
      line[size++] = byte < 0x20 || byte == 0x7f ? '?' : static_cast<char>(byte);
    }
  }
  line[size++] = '\n';
  [[maybe_unused]] auto const written = write(STDERR_FILENO, line, size);
}

enum class warning : std::uint8_t {
  surplus_pop,
  wrong_thread,
  too_deep,
  too_many_names,
  too_many_domains,
  too_many_functions,
  not_a_number,
  start_unfinished
};

X3D2_NVTX_DETAIL_COLD void warn_once(warning kind,
                                     std::initializer_list<std::string_view> pieces) noexcept {
  std::uint32_t const bit = 1U << static_cast<unsigned>(kind);
  auto& given = process().warnings_given;
  if ((given.load(std::memory_order_relaxed) & bit) == 0 && (given.fetch_or(bit) & bit) == 0) {
    warn(pieces);
  }
}

X3D2_NVTX_DETAIL_END_HIDDEN
