#pragma once

#include <x3d2/nvtx/detail/config.hpp>

#include <cstddef>
#include <string_view>
#include <type_traits>

X3D2_NVTX_DETAIL_BEGIN_PUBLIC

/// A name, and the file and line that gave it. It does not own the text, which need only outlive
/// the call. Take one as a parameter in a wrapper of your own, to pass your caller's line on.
class label {
 public:
  X3D2_NVTX_DETAIL_INLINE constexpr label(char const* text, char const* file = __builtin_FILE(),
                                          unsigned line = __builtin_LINE()) noexcept
      : text_{text}, size_{unmeasured}, file_{file}, line_{line} {}

  template <class Text, std::enable_if_t<std::is_convertible_v<Text const&, std::string_view> &&
                                             !std::is_convertible_v<Text const&, char const*>,
                                         int> = 0>
  X3D2_NVTX_DETAIL_INLINE constexpr label(Text const& text, char const* file = __builtin_FILE(),
                                          unsigned line = __builtin_LINE()) noexcept
      : text_{}, size_{}, file_{file}, line_{line} {
    std::string_view const view = text;
    text_ = view.data();
    size_ = view.size();
  }

  /// The same name as plain text. For names that seldom repeat, and would fill the name table.
  [[nodiscard]] X3D2_NVTX_DETAIL_INLINE constexpr label unregistered() const noexcept {
    label copy = *this;
    copy.registered_ = false;
    return copy;
  }

  [[nodiscard]] X3D2_NVTX_DETAIL_INLINE constexpr std::string_view text() const noexcept {
    if (size_ != unmeasured) return {text_, size_};
    return text_ != nullptr ? text_ : "(null)";
  }
  [[nodiscard]] X3D2_NVTX_DETAIL_INLINE constexpr char const* file() const noexcept {
    return file_;
  }
  [[nodiscard]] X3D2_NVTX_DETAIL_INLINE constexpr unsigned line() const noexcept { return line_; }
  [[nodiscard]] X3D2_NVTX_DETAIL_INLINE constexpr bool registered() const noexcept {
    return registered_;
  }

 private:
  // A C string is measured only once a tool wants it.
  static constexpr std::size_t unmeasured = ~std::size_t{};

  char const* text_;
  std::size_t size_;
  char const* file_;
  unsigned line_;
  bool registered_ = true;
};

X3D2_NVTX_DETAIL_END_PUBLIC
