// What may follow a name, in any order.
#pragma once

#include <x3d2/nvtx/detail/config.hpp>

#include <cstdint>
#include <type_traits>

X3D2_NVTX_DETAIL_BEGIN_PUBLIC

/// 0xRRGGBB or 0xAARRGGBB. An alpha of zero means opaque.
struct color {
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  X3D2_NVTX_DETAIL_INLINE explicit constexpr color(Integer value) noexcept
      : argb{static_cast<std::uint32_t>(value)} {
    if (argb >> 24U == 0) argb |= 0xff000000U;
  }

  std::uint32_t argb;
};

/// A number by which tools group ranges. Zero means none.
struct category {
  template <class Integer,
            std::enable_if_t<std::is_integral_v<Integer> || std::is_enum_v<Integer>, int> = 0>
  X3D2_NVTX_DETAIL_INLINE explicit constexpr category(Integer value) noexcept
      : id{static_cast<std::uint32_t>(value)} {}

  std::uint32_t id;
};

/// One number, widened to `std::int64_t`, `std::uint64_t` or `double`.
template <class Number>
struct payload {
  static_assert(std::is_arithmetic_v<Number>, "a payload is one integer or floating-point number");

  X3D2_NVTX_DETAIL_INLINE explicit constexpr payload(Number number) noexcept : value{number} {}

  Number value;
};

X3D2_NVTX_DETAIL_END_PUBLIC
