// SPDX-License-Identifier: BSD-3-Clause
// Annotations whose arguments run only when a tool is listening. In a `__host__ __device__`
// function, all but the async ones emit on the host and vanish on the device.
#pragma once

#include <x3d2/nvtx/async_range.hpp>
#include <x3d2/nvtx/mark.hpp>
#include <x3d2/nvtx/scoped_range.hpp>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

/// Tells a macro's place in the source from every other.
X3D2_NVTX_DETAIL_INLINE constexpr std::uint64_t place_of(char const* file, unsigned line) noexcept {
  std::uint64_t hash = 0;
  while (*file != '\0') hash = (hash ^ static_cast<unsigned char>(*file++)) * 0x100000001b3U;
  return hash + line;
}

/// Not a static local: that would keep a plugin from unloading, and could be another module's.
template <class Tag, std::uint64_t Place, bool IsSignature>
X3D2_NVTX_DETAIL_HIDDEN inline call_site const* site_slot = nullptr;

template <auto Begin, class Tag>
X3D2_NVTX_DETAIL_OUTLINE token begin_and_fill(call_site const*& slot, char const* text,
                                              char const* file,
                                              std::uint64_t line_and_flags) noexcept {
  domain_entry* const in = entry_of(tagged<Tag>{});
  if (load_shared<false>(slot) == nullptr) fill_slot(slot, text, file, line_and_flags, in);
  return Begin(text, label_text::unmeasured, file, line_and_flags, in, nullptr);
}

template <auto Begin, class Tag, std::uint64_t Place, bool IsSignature = false>
X3D2_NVTX_DETAIL_INLINE token begin_with_slot(char const* text, label_site site) noexcept {
  call_site const*& slot = site_slot<Tag, Place, IsSignature>;
  token const id = begin_at(load_shared<true>(slot), text);
  if (X3D2_NVTX_DETAIL_LIKELY(static_cast<bool>(id))) return id;
  return begin_and_fill<Begin, Tag>(slot, text, site.file, line_and_flags_of(site));
}

template <class Tag, std::uint64_t Place, class... Attributes>
X3D2_NVTX_DETAIL_INLINE token begin_macro(label name, Attributes const&... attributes) noexcept {
  return begin_range<Tag, label_site::from_macro>(name, attributes...);
}

template <class Tag, std::uint64_t Place, class... Attributes>
X3D2_NVTX_DETAIL_INLINE token begin_macro(domain where, label name,
                                          Attributes const&... attributes) noexcept {
  return begin_range<Tag, label_site::from_macro>(where, name, attributes...);
}

struct no_attribute {};  // keeps a second argument from passing for the file

/// A C string brings no file and line of its own, so only its address can differ between calls.
template <class Tag, std::uint64_t Place, class Letter, require<is_same<Letter, char>> = 0>
X3D2_NVTX_DETAIL_INLINE token begin_macro(Letter const* text, no_attribute = {},
                                          char const* file = __builtin_FILE(),
                                          unsigned line = __builtin_LINE()) noexcept {
  constexpr unsigned flags = label_site::registered | label_site::from_macro;
  return begin_with_slot<begin_scoped, Tag, Place>(text, {file, line, flags});
}

/// Takes the attributes in a call of its own, since a macro cannot drop the comma before none.
template <class Tag, std::uint64_t Place, auto Begin, unsigned Flags>
struct function_range {
  label name;

  template <class... Attributes>
  X3D2_NVTX_DETAIL_INLINE token operator()(Attributes const&... attributes) noexcept {
    name.site_.flags |= Flags | label_site::from_macro;
    if constexpr (sizeof...(Attributes) == 0) {
      return begin_with_slot<Begin, Tag, Place, Flags != 0>(name.text_.data, name.site_);
    } else {
      return dispatch<Begin>(tagged<Tag>{}, name, attributes...);
    }
  }
};

template <class Tag, std::uint64_t Place>
using by_name = function_range<Tag, Place, begin_scoped, 0>;
template <class Tag, std::uint64_t Place>
using by_signature =
    function_range<Tag, Place, begin_qualified, label_site::is_signature | label_site::lasting>;

template <class Tag, class... Attributes>
X3D2_NVTX_DETAIL_INLINE void mark_macro(label name, Attributes const&... attributes) noexcept {
  dispatch<send_mark>(tagged<Tag>{}, name, attributes...);
}

template <class Tag, class... Attributes>
X3D2_NVTX_DETAIL_INLINE void mark_macro(domain where, label name,
                                        Attributes const&... attributes) noexcept {
  static_assert(is_same<Tag, default_domain>, "give a domain tag or a domain, not both");
  dispatch<send_mark>(where, name, attributes...);
}

X3D2_NVTX_DETAIL_END_HIDDEN

// NOLINTBEGIN(bugprone-macro-parentheses): Tag is a type

/// Takes what the constructor of `scoped_range` takes.
#define X3D2_NVTX_RANGE(...) X3D2_NVTX_RANGE_IN(::x3d2::nvtx::default_domain, __VA_ARGS__)
#define X3D2_NVTX_RANGE_IN(Tag, ...) X3D2_NVTX_RANGE_IF_IN(Tag, true, __VA_ARGS__)

/// Only if the condition holds. Like the other arguments, it runs only when a tool is listening.
#define X3D2_NVTX_RANGE_IF(condition, ...) \
  X3D2_NVTX_RANGE_IF_IN(::x3d2::nvtx::default_domain, condition, __VA_ARGS__)
#define X3D2_NVTX_RANGE_IF_IN(Tag, condition, ...) \
  X3D2_NVTX_DETAIL_RANGE(                          \
      Tag, condition, ::x3d2::nvtx::detail::begin_macro<Tag, X3D2_NVTX_DETAIL_PLACE>(__VA_ARGS__))

/// Named after the enclosing function: `step`. Attributes may follow the tag, or stand alone.
#define X3D2_NVTX_FUNC_RANGE(...) \
  X3D2_NVTX_DETAIL_FUNC_RANGE(::x3d2::nvtx::default_domain, by_name, __func__, __VA_ARGS__)
#define X3D2_NVTX_FUNC_RANGE_IN(...) X3D2_NVTX_DETAIL_FUNC_RANGE_IN(by_name, __func__, __VA_ARGS__)
#define X3D2_NVTX_FUNC_RANGE_IF(...) \
  X3D2_NVTX_FUNC_RANGE_IF_IN(::x3d2::nvtx::default_domain, __VA_ARGS__)
#define X3D2_NVTX_FUNC_RANGE_IF_IN(Tag, ...) \
  X3D2_NVTX_RANGE_IF_IN(Tag, (__VA_ARGS__), static_cast<char const*>(__func__))

/// Named after the enclosing function and its scopes: `fluid::solver::step`.
#define X3D2_NVTX_QUALIFIED_FUNC_RANGE(...)                               \
  X3D2_NVTX_DETAIL_FUNC_RANGE(::x3d2::nvtx::default_domain, by_signature, \
                              X3D2_NVTX_DETAIL_SIGNATURE, __VA_ARGS__)
#define X3D2_NVTX_QUALIFIED_FUNC_RANGE_IN(...) \
  X3D2_NVTX_DETAIL_FUNC_RANGE_IN(by_signature, X3D2_NVTX_DETAIL_SIGNATURE, __VA_ARGS__)

/// Takes what `mark` takes.
#define X3D2_NVTX_MARK(...) X3D2_NVTX_MARK_IN(::x3d2::nvtx::default_domain, __VA_ARGS__)
#define X3D2_NVTX_MARK_IN(Tag, ...)                                                          \
  do {                                                                                       \
    X3D2_NVTX_DETAIL_IF_SENDING(Tag) { ::x3d2::nvtx::detail::mark_macro<Tag>(__VA_ARGS__); } \
  } while (false)

/// An `async_range`, made from these arguments or else empty. For host code only.
#define X3D2_NVTX_ASYNC_RANGE(...) \
  X3D2_NVTX_ASYNC_RANGE_IN(::x3d2::nvtx::default_domain, __VA_ARGS__)
#define X3D2_NVTX_ASYNC_RANGE_IN(Tag, ...)                                                  \
  (::x3d2::nvtx::detail::is_sending<Tag>() ? ::x3d2::nvtx::async_range_in<Tag>(__VA_ARGS__) \
                                           : ::x3d2::nvtx::async_range_in<Tag>())

#if defined(__GNUC__) || defined(__clang__)
#define X3D2_NVTX_DETAIL_SIGNATURE __PRETTY_FUNCTION__
#else
#define X3D2_NVTX_DETAIL_SIGNATURE __FUNCTION__
#endif

#define X3D2_NVTX_DETAIL_PLACE ::x3d2::nvtx::detail::place_of(__FILE__, __LINE__)

#define X3D2_NVTX_DETAIL_FUNC_RANGE(Tag, by, text, ...)                         \
  X3D2_NVTX_DETAIL_RANGE(Tag, true,                                             \
                         ::x3d2::nvtx::detail::by<Tag, X3D2_NVTX_DETAIL_PLACE>{ \
                             static_cast<char const*>(text)}(__VA_ARGS__))
#define X3D2_NVTX_DETAIL_FUNC_RANGE_IN(by, text, ...)                           \
  X3D2_NVTX_DETAIL_FUNC_RANGE(X3D2_NVTX_DETAIL_FIRST(__VA_ARGS__, 0), by, text, \
                              X3D2_NVTX_DETAIL_REST(__VA_ARGS__))

// In two steps, for the traditional preprocessor of MSVC.
#define X3D2_NVTX_DETAIL_FIRST(...) X3D2_NVTX_DETAIL_EXPAND(X3D2_NVTX_DETAIL_FIRST_OF(__VA_ARGS__))
#define X3D2_NVTX_DETAIL_SECOND(...) \
  X3D2_NVTX_DETAIL_EXPAND(X3D2_NVTX_DETAIL_SECOND_OF(__VA_ARGS__))
#define X3D2_NVTX_DETAIL_FIRST_OF(first, ...) first
#define X3D2_NVTX_DETAIL_SECOND_OF(first, second, ...) second
#define X3D2_NVTX_DETAIL_EXPAND(...) __VA_ARGS__

// All but the first argument. C++17 does not let `...` go without one, so a lone argument takes
// another way: only then is the second one ALONE, whose call puts NOTHING in the place of REST_OF.
#define X3D2_NVTX_DETAIL_REST(...)                                                               \
  X3D2_NVTX_DETAIL_EXPAND(                                                                       \
      X3D2_NVTX_DETAIL_SECOND(X3D2_NVTX_DETAIL_SECOND(__VA_ARGS__, X3D2_NVTX_DETAIL_ALONE, 0)(), \
                              X3D2_NVTX_DETAIL_REST_OF, 0)(__VA_ARGS__))
#define X3D2_NVTX_DETAIL_REST_OF(first, ...) __VA_ARGS__
#define X3D2_NVTX_DETAIL_ALONE() 0, X3D2_NVTX_DETAIL_NOTHING
#define X3D2_NVTX_DETAIL_NOTHING(...)

// Dead code still checks the arguments and counts as a use of them. Only a discarded statement may
// name host functions on the device; only a plain one instantiates our checks of misuse.
#if defined(__CUDA_ARCH__)
#define X3D2_NVTX_DETAIL_IF_SENDING(Tag) if constexpr (false)
#elif X3D2_NVTX_DETAIL_ON
#define X3D2_NVTX_DETAIL_IF_SENDING(Tag) if (::x3d2::nvtx::detail::is_sending<Tag>())
#else
#define X3D2_NVTX_DETAIL_IF_SENDING(Tag) if (false)
#endif

// What follows the condition is a call that begins the range.
#if X3D2_NVTX_DETAIL_ON && !defined(__CUDA_ARCH__)
// A conditional and not a lambda, so that arguments may use __func__ and structured bindings.
#define X3D2_NVTX_DETAIL_RANGE(Tag, condition, ...)                                               \
  ::x3d2::nvtx::scoped_range_in<Tag> X3D2_NVTX_DETAIL_GUARD = ::x3d2::nvtx::scoped_range_in<Tag>( \
      ::x3d2::nvtx::detail::is_sending<Tag>() && (condition) ? __VA_ARGS__                        \
                                                             : ::x3d2::nvtx::detail::token::none)
#else
#define X3D2_NVTX_DETAIL_RANGE(Tag, condition, ...)                             \
  do {                                                                          \
    X3D2_NVTX_DETAIL_IF_SENDING(Tag) {                                          \
      if (condition) {                                                          \
        ::x3d2::nvtx::scoped_range_in<Tag> X3D2_NVTX_DETAIL_GUARD{__VA_ARGS__}; \
      }                                                                         \
    }                                                                           \
  } while (false)
#endif
// NOLINTEND(bugprone-macro-parentheses)

#include <x3d2/nvtx/detail/unique_name.hpp>
