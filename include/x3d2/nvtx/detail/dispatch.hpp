// SPDX-License-Identifier: BSD-3-Clause
// From a call site to the back end. A call site holds one test of the gate and one unlikely call,
// whose arguments go by value: a local whose address escaped would cost a stack guard even when
// idle. Nothing called from there may be marked cold, or GCC can take the user's function for cold.
#pragma once

#include <x3d2/nvtx/tool.h>
#include <x3d2/nvtx/attributes.hpp>
#include <x3d2/nvtx/detail/backend.hpp>
#include <x3d2/nvtx/domain.hpp>
#include <x3d2/nvtx/label.hpp>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

template <class Tag, class = void>
inline constexpr bool has_name = false;
template <class Tag>
inline constexpr bool has_name<Tag, decltype(void(Tag::name))> =
    converts<decltype(Tag::name), char const*> || converts<decltype(Tag::name), view_for<Tag>>;

template <class Tag, class = int>
inline constexpr bool tag_enabled = true;
template <class Tag>
inline constexpr bool tag_enabled<Tag, require<!Tag::enabled>> = false;

template <class Tag>
struct compiled_in {
  static_assert(has_name<Tag>, "a domain tag needs `static constexpr char const* name`");
  static constexpr bool value = X3D2_NVTX_DETAIL_ON != 0 && tag_enabled<Tag> && has_name<Tag>;
};

/// Stands for a tag in a call, where a run-time `domain` could stand too.
template <class Tag>
struct tagged {};

template <class Tag>
X3D2_NVTX_DETAIL_HIDDEN inline domain_entry* known_domain = nullptr;

template <class Tag>
X3D2_NVTX_DETAIL_OUTLINE domain_entry* remember_domain() noexcept {
  domain_entry* entry = nullptr;
  if constexpr (__is_class(decltype(Tag::name))) {
    entry = entry_of(domain{view_for<Tag>{Tag::name}});
  } else {
    entry = entry_of(domain{Tag::name});
  }
  store_shared(known_domain<Tag>, entry);
  return entry;
}

template <class Tag>
X3D2_NVTX_DETAIL_INLINE domain_entry* entry_of(tagged<Tag>) noexcept {
  if constexpr (is_same<Tag, default_domain> || !compiled_in<Tag>::value) {
    return nullptr;
  } else {
    domain_entry* const entry = load_shared<true>(known_domain<Tag>);
    return X3D2_NVTX_DETAIL_LIKELY(entry != nullptr) ? entry : remember_domain<Tag>();
  }
}

// The gate's two questions, for a domain that may be compiled out.

template <class Tag>
X3D2_NVTX_DETAIL_INLINE bool is_sending() noexcept {
  if constexpr (compiled_in<Tag>::value) return is_sending();
  return false;
}

template <class Tag>
X3D2_NVTX_DETAIL_INLINE bool must_pair_pushes() noexcept {
  if constexpr (compiled_in<Tag>::value) return must_pair_pushes();
  return false;
}

template <class Number>
X3D2_NVTX_DETAIL_INLINE typed_value widened(Number given) noexcept {
  if constexpr (__is_enum(Number)) {
    using integer = __underlying_type(Number);
    return detail::widened(static_cast<integer>(given));
  } else if constexpr (!has_remainder<Number>) {
    typed_value value{{}, value_type::real};
    value.real = static_cast<double>(given);
    return value;
  } else if constexpr (static_cast<Number>(-1) < static_cast<Number>(1)) {
    return {{static_cast<std::uint64_t>(given)}, value_type::signed_integer};
  } else {
    return {{static_cast<std::uint64_t>(given)}, value_type::unsigned_integer};
  }
}

template <class Attribute>
inline constexpr int payload_unit = -1;
template <class Number>
inline constexpr int payload_unit<payload<Number>> = X3D2_NVTX_UNIT_NONE;
template <class Number>
inline constexpr int payload_unit<bytes<Number>> = X3D2_NVTX_UNIT_BYTES;
template <class Number>
inline constexpr int payload_unit<flops<Number>> = X3D2_NVTX_UNIT_FLOPS;

/// An attribute as it leaves the call site. <x3d2/nvtx/fields.hpp> turns a field into a view.
template <class Attribute>
struct passed_on {
  X3D2_NVTX_DETAIL_INLINE static auto from(Attribute const& given) noexcept { return given; }
};

template <class Attribute>
X3D2_NVTX_DETAIL_INLINE void gather(event_attributes& all, [[maybe_unused]] field_view* fields,
                                    [[maybe_unused]] domain_entry* in, Attribute given) noexcept {
  if constexpr (__is_base_of(color, Attribute)) {
    all.argb = given.argb;
  } else if constexpr (is_same<Attribute, category>) {
    all.category_id = given.id;
    if (given.name != nullptr) name_category(in, given.id, given.name);
  } else if constexpr (payload_unit<Attribute> >= 0) {
    all.number = detail::widened(given.value);
    all.unit = payload_unit<Attribute>;
  } else if constexpr (is_same<Attribute, field_view>) {
    all.fields = fields;
    fields[all.field_count++] = given;
  } else {
    static_assert(sizeof(Attribute) == 0,
                  "only color, rgb, category, payload, bytes, flops and field may follow the name");
  }
}

template <auto Operation, class Where, class... Attributes>
X3D2_NVTX_DETAIL_OUTLINE auto call_out(char const* text, std::size_t size, char const* file,
                                       std::uint64_t line_and_flags, Where where,
                                       [[maybe_unused]] Attributes... attributes) noexcept {
  static_assert((0 + ... + int{__is_base_of(color, Attributes)}) <= 1 &&
                    (0 + ... + int{is_same<Attributes, category>}) <= 1 &&
                    (0 + ... + int{payload_unit<Attributes> >= 0}) <= 1,
                "an attribute is given twice");
  domain_entry* const in = entry_of(where);
  if constexpr (sizeof...(Attributes) == 0) {
    return Operation(text, size, file, line_and_flags, in, nullptr);
  } else {
    event_attributes all{};
    field_view fields[(1 + ... + int{is_same<Attributes, field_view>})];
    (detail::gather(all, fields, in, attributes), ...);
    return Operation(text, size, file, line_and_flags | line_and_flags_of({}, all.unit), in, &all);
  }
}

template <auto Operation, class Where, class... Attributes>
X3D2_NVTX_DETAIL_INLINE auto dispatch(Where where, label const& name,
                                      Attributes const&... attributes) noexcept {
  if constexpr (sizeof...(Attributes) == 0 && is_same<Where, tagged<default_domain>>) {
    return Operation(name.text_.data, name.text_.size, name.site_.file,
                     line_and_flags_of(name.site_), entry_of(where), nullptr);
  } else {
    return call_out<Operation>(name.text_.data, name.text_.size, name.site_.file,
                               line_and_flags_of(name.site_), where,
                               passed_on<Attributes>::from(attributes)...);
  }
}

X3D2_NVTX_DETAIL_END_HIDDEN
