// SPDX-License-Identifier: BSD-3-Clause
// The little that the public headers need of the standard library. Clang takes longer to read
// <type_traits> or <string_view> than all the rest of the compiled form, so that does without them.
#pragma once

#include <x3d2/nvtx/detail/config.hpp>

#include <cstdint>  // in libstdc++, std::size_t too

#if defined(X3D2_NVTX_COMPILED) && defined(__GLIBCXX__) && !_GLIBCXX_INLINE_VERSION && \
    !defined(_GLIBCXX_STRING_VIEW)
// NOLINTBEGIN(cert-dcl58-cpp): as libstdc++ declares them
namespace std {
template <class>
struct char_traits;
template <class, class>
class basic_string_view;
}  // namespace std
// NOLINTEND(cert-dcl58-cpp)

// A function whose signature has a view is then a template, so that only its callers need the type.
#define X3D2_NVTX_DETAIL_NEEDS_VIEW template <class Caller = void>
#define X3D2_NVTX_DETAIL_VIEW detail::view_for<Caller>
#else
#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

#define X3D2_NVTX_DETAIL_NEEDS_VIEW
#define X3D2_NVTX_DETAIL_VIEW std::string_view
#endif

X3D2_NVTX_DETAIL_BEGIN_PUBLIC
namespace detail {

template <bool Condition, class Result>
struct only_if {};
template <class Result>
struct only_if<true, Result> {
  using type = Result;
};
template <bool Condition>
using require = typename only_if<Condition, int>::type;

template <class Dependent>
using view_for = typename only_if<sizeof(Dependent*) != 0,
                                  std::basic_string_view<char, std::char_traits<char>>>::type;

template <class Value>
Value const& value_of() noexcept;
template <class Parameter>
int accept(Parameter) noexcept;

template <class Left, class Right>
inline constexpr bool is_same = false;
template <class Both>
inline constexpr bool is_same<Both, Both> = true;

template <class From, class To, class = int>
inline constexpr bool converts = false;
template <class From, class To>
inline constexpr bool converts<From, To, decltype(detail::accept<To>(value_of<From>()))> = true;

template <class Value, class = void>
inline constexpr bool has_remainder = false;
template <class Value>
inline constexpr bool has_remainder<Value, decltype(void(value_of<Value>() % 2))> = true;

/// An integer, a floating-point number or an enumerator.
template <class Value>
inline constexpr bool is_number = __is_enum(Value) || (!__is_class(Value) && !__is_union(Value) &&
                                                       converts<Value, double>);

template <class Value>
inline constexpr bool is_integer_or_enum = __is_enum(Value) ||
                                           (is_number<Value> && has_remainder<Value>);

}  // namespace detail
X3D2_NVTX_DETAIL_END_PUBLIC
