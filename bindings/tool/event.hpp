// SPDX-License-Identifier: BSD-3-Clause
// An NVTX event in one form, whichever call brought it. The spy and x3d2-prof's recorder share
// this folder; the library does not use it.
#pragma once

#ifndef NVTX_NO_IMPL
#define NVTX_NO_IMPL
#endif
#include <nvtx3/nvToolsExt.h>

#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "extension_abi.hpp"

namespace x3d2::nvtx::tool {

/// Reads memory that may be unaligned.
template <class Value>
Value load(void const* bytes) noexcept {
  Value value;
  std::memcpy(&value, bytes, sizeof value);  // NOLINT(bugprone-sizeof-expression)
  return value;
}

/// Held as it came, since a conversion may raise one of the program's floating-point exceptions.
struct number {
  enum class type : std::uint32_t { none, unsigned_integer, signed_integer, float32, float64 };

  std::uint64_t bits = 0;
  type of = type::none;

  template <class Value>
  static number from(Value value) noexcept {
    if constexpr (std::is_same_v<Value, double>) {
      return {load<std::uint64_t>(&value), type::float64};
    } else if constexpr (std::is_same_v<Value, float>) {
      return {load<std::uint32_t>(&value), type::float32};
    } else {
      return {static_cast<std::uint64_t>(value),
              std::is_signed_v<Value> ? type::signed_integer : type::unsigned_integer};
    }
  }

  explicit operator bool() const noexcept { return of != type::none; }

  /// `Result` is made from a 64-bit integer or a double. Only for a number that has a value.
  template <class Result>
  Result as() const noexcept {
    auto const low = static_cast<std::uint32_t>(bits);
    switch (of) {
      case type::unsigned_integer:
        return static_cast<Result>(bits);
      case type::signed_integer:
        return static_cast<Result>(static_cast<std::int64_t>(bits));
      case type::float32:
        return double{load<float>(&low)};
      default:
        return load<double>(&bits);
    }
  }
};

/// What payloads.hpp reads. Their schemas are those of `domain`.
struct structured_payloads {
  void const* domain = nullptr;
  abi::payloads::data const* first = nullptr;
  std::size_t count = 0;
};

/// The text and the structured payloads live only for the call.
struct event {
  std::string_view text;
  void const* registered = nullptr;  ///< A string handle of the tool's, in place of `text`.
  number payload;
  std::uint32_t category = 0;
  std::uint32_t color = 0;
  bool has_color = false;
  structured_payloads structured;
};

inline std::string_view text_or_empty(char const* text) noexcept {
  return text != nullptr ? text : "";
}

/// None for a structured payload, which is a pointer.
inline number payload_of(nvtxEventAttributes_t const& given) noexcept {
  switch (given.payloadType) {
    case NVTX_PAYLOAD_TYPE_UNSIGNED_INT64:
      return number::from(given.payload.ullValue);
    case NVTX_PAYLOAD_TYPE_UNSIGNED_INT32:
      return number::from(given.payload.uiValue);
    case NVTX_PAYLOAD_TYPE_INT64:
      return number::from(given.payload.llValue);
    case NVTX_PAYLOAD_TYPE_INT32:
      return number::from(given.payload.iValue);
    case NVTX_PAYLOAD_TYPE_DOUBLE:
      return number::from(given.payload.dValue);
    case NVTX_PAYLOAD_TYPE_FLOAT:
      return number::from(given.payload.fValue);
    default:
      return {};
  }
}

}  // namespace x3d2::nvtx::tool
