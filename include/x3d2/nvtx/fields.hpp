// SPDX-License-Identifier: BSD-3-Clause
// Named fields, which travel in NVTX's payload extension. Where the headers or the tool lack it,
// the event is sent without them.
#pragma once

#include <x3d2/nvtx/detail/dispatch.hpp>

X3D2_NVTX_DETAIL_BEGIN_PUBLIC
namespace detail {

// How a field holds what it is given, as the type that `hold` returns. It refers to an array or a
// named object, and keeps anything else, so a temporary string lives as long as the field does.
template <std::size_t Size>
auto hold(char const (&)[Size], int) -> char const (&)[Size];
template <class Object, require<__is_class(Object)> = 0>
Object const& hold(Object const&, int);
template <class Object, require<__is_class(Object)> = 0>
Object hold(Object const&&, int);
template <class Value>
Value hold(Value, long);

}  // namespace detail

/// An attribute with a name: a number, an enumerator or text. An event may have any number.
template <class Name, class Value>
struct field {
  X3D2_NVTX_DETAIL_INLINE constexpr field(Name its_name, Value its_value) noexcept
      : name(static_cast<Name&&>(its_name)), value(static_cast<Value&&>(its_value)) {}

  // Spelled out so that no module exports them.
  X3D2_NVTX_DETAIL_INLINE field(field const&) = default;
  X3D2_NVTX_DETAIL_INLINE field(field&&) noexcept = default;
  X3D2_NVTX_DETAIL_INLINE ~field() = default;

  Name name;
  Value value;
};

template <class Name, class Value>
field(Name&& name, Value&& value) -> field<decltype(detail::hold(static_cast<Name&&>(name), 0)),
                                           decltype(detail::hold(static_cast<Value&&>(value), 0))>;

X3D2_NVTX_DETAIL_END_PUBLIC
X3D2_NVTX_DETAIL_BEGIN_HIDDEN

// clang-format off
X3D2_NVTX_DETAIL_DECLARE std::uint64_t send_with_fields(event_kind, void*, void*,
                                                      event_attributes const&) noexcept
    X3D2_NVTX_DETAIL_OR_ELSE(0)
    // clang-format on

    template <class Text>
    inline constexpr std::size_t array_size = label_text::unmeasured;
template <std::size_t Size>
inline constexpr std::size_t array_size<char[Size]> = Size;

template <class Text, class = int>
inline constexpr bool has_c_str = false;
template <class Text>
inline constexpr bool
    has_c_str<Text, decltype(detail::accept<char const*>(value_of<Text>().c_str()))> = true;

/// An array need not have a terminator, so its size goes with it.
template <class Text>
X3D2_NVTX_DETAIL_INLINE label_text text_in(Text const& text) noexcept {
  if constexpr (converts<Text, char const*>) {
    return {text, array_size<Text>};
  } else if constexpr (converts<Text, view_for<Text>>) {
    return label{text}.text_;
  } else if constexpr (has_c_str<Text>) {
    return {text.c_str(), label_text::unmeasured};
  } else {
    static_assert(has_c_str<Text>,
                  "a field's name is text, and its value is a number, an enumerator or text");
    return {};
  }
}

template <class Name, class Value>
struct passed_on<field<Name, Value>> {
  X3D2_NVTX_DETAIL_INLINE static field_view from(field<Name, Value> const& given) noexcept {
    field_view view{detail::text_in(given.name), {}, {}, &send_with_fields};
    if constexpr (is_number<Value>) {
      view.value = detail::widened(given.value);
    } else {
      view.value.type = value_type::text;
      view.text = detail::text_in(given.value);
    }
    return view;
  }
};

X3D2_NVTX_DETAIL_END_HIDDEN

#if X3D2_NVTX_DETAIL_ON && !defined(X3D2_NVTX_COMPILED)
#include <x3d2/nvtx/detail/runtime/schemas.hpp>
#endif
