// SPDX-License-Identifier: BSD-3-Clause
// Namespaces and function attributes.
#pragma once

#include <x3d2/nvtx/detail/switch.h>
#include <x3d2/nvtx/version.h>

#if __cplusplus < 201703L && !(defined(_MSVC_LANG) && _MSVC_LANG >= 201703L)
#error "x3d2-nvtx needs C++17 or later"
#endif

// On and off differ in every symbol, so that files built both ways may be linked together.
#if X3D2_NVTX_DETAIL_ON
#define X3D2_NVTX_DETAIL_ABI v1_on
#else
#define X3D2_NVTX_DETAIL_ABI v1_off
#endif

// A static library built with another release may be linked beside this one. The linker must not
// take its inline functions for ours, so ours carry the version.
#define X3D2_NVTX_DETAIL_RELEASE X3D2_NVTX_DETAIL_PASTE(release_, X3D2_NVTX_VERSION)

// Each executable and shared library has its own NVTX table. Our functions are hidden so that the
// dynamic linker never swaps in another module's copy; our public types are not, so that users'
// classes may hold them. Windows merges nothing across modules.
#if defined(__GNUC__) && !defined(_WIN32)
#define X3D2_NVTX_DETAIL_HIDDEN __attribute__((visibility("hidden")))
#define X3D2_NVTX_DETAIL_EXPORTED __attribute__((visibility("default")))
#define X3D2_NVTX_DETAIL_HIDE _Pragma("GCC visibility push(hidden)")
#define X3D2_NVTX_DETAIL_UNHIDE _Pragma("GCC visibility pop")
#else
#define X3D2_NVTX_DETAIL_HIDDEN
#define X3D2_NVTX_DETAIL_EXPORTED
#define X3D2_NVTX_DETAIL_HIDE
#define X3D2_NVTX_DETAIL_UNHIDE
#endif

#if defined(__GNUC__)
#define X3D2_NVTX_DETAIL_INLINE __attribute__((always_inline)) X3D2_NVTX_DETAIL_HIDDEN inline
#define X3D2_NVTX_DETAIL_OUTLINE __attribute__((noinline)) X3D2_NVTX_DETAIL_HIDDEN inline
#if defined(__clang__)  // cold alone does not make it spend less time on the function
#define X3D2_NVTX_DETAIL_COLD __attribute__((cold, minsize)) X3D2_NVTX_DETAIL_OUTLINE
#define X3D2_NVTX_DETAIL_UNOPTIMISED __attribute__((optnone))
#else
#define X3D2_NVTX_DETAIL_COLD __attribute__((cold)) X3D2_NVTX_DETAIL_OUTLINE
#define X3D2_NVTX_DETAIL_UNOPTIMISED __attribute__((optimize(0)))
#endif
#define X3D2_NVTX_DETAIL_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define X3D2_NVTX_DETAIL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#else
#if defined(_MSC_VER)
#define X3D2_NVTX_DETAIL_INLINE __forceinline
#define X3D2_NVTX_DETAIL_OUTLINE __declspec(noinline) inline
#else
#define X3D2_NVTX_DETAIL_INLINE inline
#define X3D2_NVTX_DETAIL_OUTLINE inline
#endif
#define X3D2_NVTX_DETAIL_COLD X3D2_NVTX_DETAIL_OUTLINE
#define X3D2_NVTX_DETAIL_LIKELY(condition) (condition)
#define X3D2_NVTX_DETAIL_UNLIKELY(condition) (condition)
#endif

// For what runs once for each module, name or call site, or after a mistake. Optimising it in every
// annotated file would take Clang longer than all the rest.
#if defined(__clang__) && !defined(X3D2_NVTX_COMPILED)
#define X3D2_NVTX_DETAIL_RARE __attribute__((cold, optnone, flatten)) X3D2_NVTX_DETAIL_OUTLINE
#else
#define X3D2_NVTX_DETAIL_RARE X3D2_NVTX_DETAIL_COLD
#endif

// How an entry point of the runtime is declared, and how it is defined. The tag keeps the compiled
// ones apart from the inline ones, so that files of both forms may be linked together; all that
// lies behind them is shared. They are weak, so that two static libraries may each bring their own.
#if !X3D2_NVTX_DETAIL_ON
#define X3D2_NVTX_DETAIL_DECLARE X3D2_NVTX_DETAIL_INLINE
#elif !defined(X3D2_NVTX_COMPILED)
#define X3D2_NVTX_DETAIL_DECLARE X3D2_NVTX_DETAIL_HIDDEN
#define X3D2_NVTX_DETAIL_ENTRY X3D2_NVTX_DETAIL_OUTLINE
#elif defined(__GNUC__)
#define X3D2_NVTX_DETAIL_DECLARE __attribute__((abi_tag("compiled"))) X3D2_NVTX_DETAIL_HIDDEN
#else
#define X3D2_NVTX_DETAIL_DECLARE
#endif
#if X3D2_NVTX_DETAIL_ON && defined(X3D2_NVTX_COMPILED) && defined(__ELF__)
#define X3D2_NVTX_DETAIL_ENTRY __attribute__((weak)) X3D2_NVTX_DETAIL_DECLARE
#elif X3D2_NVTX_DETAIL_ON && defined(X3D2_NVTX_COMPILED)
#define X3D2_NVTX_DETAIL_ENTRY X3D2_NVTX_DETAIL_DECLARE
#endif

// clang-format off
// GCC compares a template constructor's parameters with globals that the user declares later.
#if defined(__GNUC__) && !defined(__clang__)
#define X3D2_NVTX_DETAIL_QUIET \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wshadow\"")
#define X3D2_NVTX_DETAIL_UNQUIET _Pragma("GCC diagnostic pop")
#else
#define X3D2_NVTX_DETAIL_QUIET
#define X3D2_NVTX_DETAIL_UNQUIET
#endif

#define X3D2_NVTX_DETAIL_BEGIN_PUBLIC \
  X3D2_NVTX_DETAIL_QUIET namespace x3d2::nvtx { inline namespace X3D2_NVTX_DETAIL_ABI {
#define X3D2_NVTX_DETAIL_END_PUBLIC } } X3D2_NVTX_DETAIL_UNQUIET
#define X3D2_NVTX_DETAIL_BEGIN_HIDDEN \
  X3D2_NVTX_DETAIL_BEGIN_PUBLIC namespace detail { \
  inline namespace X3D2_NVTX_DETAIL_RELEASE { X3D2_NVTX_DETAIL_HIDE
#define X3D2_NVTX_DETAIL_END_HIDDEN X3D2_NVTX_DETAIL_UNHIDE } } X3D2_NVTX_DETAIL_END_PUBLIC
// clang-format on
