// SPDX-License-Identifier: BSD-3-Clause
// What may follow a name, in any order.
#pragma once

#include <x3d2/nvtx/detail/traits.hpp>

X3D2_NVTX_DETAIL_BEGIN_PUBLIC

/// 0xRRGGBB or 0xAARRGGBB, as an integer or an enumerator. An alpha of zero means opaque.
struct color {
  /// The colour of the name, as if none were given.
  X3D2_NVTX_DETAIL_INLINE constexpr color() noexcept : argb{} {}

  template <class Value, detail::require<detail::is_integer_or_enum<Value>> = 0>
  X3D2_NVTX_DETAIL_INLINE explicit constexpr color(Value value) noexcept
      : argb{static_cast<std::uint32_t>(value)} {
    if (argb >> 24U == 0) argb |= 0xff000000U;
  }

  std::uint32_t argb;
};

/// A colour from its red, green and blue, each from 0 to 255. Values past either end stop there.
struct rgb : color {
  template <class Red, class Green, class Blue,
            detail::require<detail::has_remainder<Red> && detail::has_remainder<Green> &&
                            detail::has_remainder<Blue>> = 0>
  X3D2_NVTX_DETAIL_INLINE constexpr rgb(Red red, Green green, Blue blue) noexcept
      : color{channel(red) << 16U | channel(green) << 8U | channel(blue)} {}

 private:
  template <class Integer>
  X3D2_NVTX_DETAIL_INLINE static constexpr std::uint32_t channel(Integer value) noexcept {
    if (!(value > 0)) return 0;
    return std::uint64_t{255} < static_cast<std::uint64_t>(value)
               ? 255U
               : static_cast<std::uint32_t>(value);
  }
};

// Release 1.0 had a smaller type of this name. The linker must not take one for the other.
inline namespace with_name {

/// A number by which tools group ranges, zero for none, and perhaps what they should call it. The
/// name need only outlive the call; the first one that a number gets in a domain stays.
struct category {
  template <class Value, detail::require<detail::is_integer_or_enum<Value>> = 0>
  X3D2_NVTX_DETAIL_INLINE explicit constexpr category(Value value,
                                                      char const* text = nullptr) noexcept
      : id{static_cast<std::uint32_t>(value)}, name{text} {}

  template <class Value, class String, class = decltype(detail::value_of<String>().c_str())>
  X3D2_NVTX_DETAIL_INLINE category(Value value, String const& text) noexcept
      : category{value, text.c_str()} {}

  std::uint32_t id;
  char const* name;
};

}  // namespace with_name

/// One number or enumerator, widened to `std::int64_t`, `std::uint64_t` or `double`.
template <class Number>
struct payload {
  static_assert(detail::is_number<Number>,
                "a payload is one integer or floating-point number, or an enumerator");

  X3D2_NVTX_DETAIL_INLINE explicit constexpr payload(Number number) noexcept : value{number} {}

  Number value;
};

/// A payload that counts the bytes which a range moves. Nsight sees a plain payload.
template <class Number>
struct bytes : payload<Number> {
  X3D2_NVTX_DETAIL_INLINE explicit constexpr bytes(Number count) noexcept
      : payload<Number>{count} {}
};

/// A payload that counts a range's floating-point operations.
template <class Number>
struct flops : payload<Number> {
  X3D2_NVTX_DETAIL_INLINE explicit constexpr flops(Number count) noexcept
      : payload<Number>{count} {}
};

// Spelled out for -Wctad-maybe-unsupported.
template <class Number>
payload(Number) -> payload<Number>;
template <class Number>
bytes(Number) -> bytes<Number>;
template <class Number>
flops(Number) -> flops<Number>;

X3D2_NVTX_DETAIL_END_PUBLIC
