// Namespaces and function attributes.
#pragma once

#include <x3d2/nvtx/detail/switch.h>

#if __cplusplus < 201703L && !(defined(_MSVC_LANG) && _MSVC_LANG >= 201703L)
#error "x3d2-nvtx needs C++17 or later"
#endif

// On and off differ in every symbol, so that files built both ways may be linked together.
#if X3D2_NVTX_DETAIL_ON
#define X3D2_NVTX_DETAIL_ABI v1_on
#else
#define X3D2_NVTX_DETAIL_ABI v1_off
#endif

// Each executable and shared library has its own NVTX table. Our functions are hidden so that the
// dynamic linker never swaps in another module's copy; our public types are not, so that users'
// classes may hold them.
#if defined(__GNUC__)
#define X3D2_NVTX_DETAIL_INLINE __attribute__((always_inline, visibility("hidden"))) inline
#define X3D2_NVTX_DETAIL_OUTLINE __attribute__((noinline, visibility("hidden"))) inline
#if defined(__clang__)  // cold alone does not make it spend less time on the function
#define X3D2_NVTX_DETAIL_COLD __attribute__((noinline, cold, minsize, visibility("hidden"))) inline
#else
#define X3D2_NVTX_DETAIL_COLD __attribute__((noinline, cold, visibility("hidden"))) inline
#endif
#define X3D2_NVTX_DETAIL_UNLIKELY(condition) __builtin_expect(static_cast<long>(condition), 0)
#define X3D2_NVTX_DETAIL_HIDE _Pragma("GCC visibility push(hidden)")
#define X3D2_NVTX_DETAIL_UNHIDE _Pragma("GCC visibility pop")
#else
#define X3D2_NVTX_DETAIL_INLINE inline
#define X3D2_NVTX_DETAIL_OUTLINE inline
#define X3D2_NVTX_DETAIL_COLD inline
#define X3D2_NVTX_DETAIL_UNLIKELY(condition) (condition)
#define X3D2_NVTX_DETAIL_HIDE
#define X3D2_NVTX_DETAIL_UNHIDE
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
  X3D2_NVTX_DETAIL_BEGIN_PUBLIC namespace detail { X3D2_NVTX_DETAIL_HIDE
#define X3D2_NVTX_DETAIL_END_HIDDEN X3D2_NVTX_DETAIL_UNHIDE } X3D2_NVTX_DETAIL_END_PUBLIC
// clang-format on
