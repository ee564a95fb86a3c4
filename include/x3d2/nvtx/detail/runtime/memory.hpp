// SPDX-License-Identifier: BSD-3-Clause
// What the library keeps for good, and each thread's state. Both lie in a module's own static
// storage while there is room, so they go when it is unloaded. No destructor could free them
// instead: it cannot tell an unloading from an exit, during which other threads still annotate.
#pragma once

#include <x3d2/nvtx/detail/runtime/abi.hpp>
#include <x3d2/nvtx/detail/runtime/os.hpp>

#include <cstddef>
#include <cstdint>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

inline module_memory own_memory;

/// Null if there is no room. It takes no lock.
X3D2_NVTX_DETAIL_RARE void* take_from(module_memory& store, std::size_t size,
                                      std::size_t alignment) noexcept {
  auto const first = reinterpret_cast<std::uintptr_t>(store.bytes);
  std::size_t used = store.used;
  std::size_t start = 0;
  do {
    start = used + ((0 - first - used) & (alignment - 1));
    if (start + size > module_memory::capacity) return nullptr;
  } while (!store.used.compare_exchange_strong(used, start + size));
  return store.bytes + start;
}

/// Zeroed memory that is never released, or null. `store` may be null too.
X3D2_NVTX_DETAIL_RARE void* keep_in(module_memory* store, std::size_t size) noexcept {
  void* const kept = store != nullptr ? take_from(*store, size, sizeof(std::uint64_t)) : nullptr;
  return kept != nullptr ? kept : os::allocate_zeroed(size);
}

/// The same in whole pages, and not from the heap, which an annotated allocator may be inside.
X3D2_NVTX_DETAIL_RARE void* keep_pages(std::size_t size) noexcept {
  std::size_t const page = os::page_size();
  void* const kept = take_from(own_memory, (size + page - 1) & ~(page - 1), page);
  return kept != nullptr ? kept : os::map_pages(size);
}

inline int unused_error_number;

/// Stands in for a thread's state while it has none. It is always busy, so nothing is annotated.
inline thread_state no_thread_state{true, ~0U, &unused_error_number, 0, 0, 0, 0, 0, 0, nullptr};

inline constexpr thread_state* no_pointer_yet = nullptr;

/// A thread's state is too large for thread-local storage, which comes out of every thread's stack,
/// and no destructor could free it, since a later one may still annotate. The module that owns the
/// process's state keeps it here, until a new thread takes the old one's place.
struct thread_place {
  atomic<void const*> identity;
  atomic<void*> storage;
};

struct thread_places {
  thread_place places[255];
  atomic<thread_places*> next;
};

inline thread_places first_thread_places;

/// The calling thread's place, or null if there is no memory. It takes no lock.
X3D2_NVTX_DETAIL_RARE thread_place* find_thread_place() noexcept {
  void const* const me = os::thread_identity();
  for (thread_places* some = &first_thread_places; some != nullptr; some = some->next) {
    for (thread_place& place : some->places) {
      void const* holder = place.identity;
      if (holder == me ||
          (holder == nullptr && place.identity.compare_exchange_strong(holder, me))) {
        return &place;
      }
    }
    // Of two threads that race here, one loses a page.
    if (thread_places* none = nullptr; some->next == nullptr) {
      some->next.compare_exchange_strong(none,
                                         static_cast<thread_places*>(keep_pages(sizeof *some)));
    }
  }
  return nullptr;
}

X3D2_NVTX_DETAIL_RARE thread_state& owned_thread_state() noexcept {
  thread_state*& owned_thread = os::per_thread<struct owned_tag, no_pointer_yet>();
  if (owned_thread != nullptr) return *owned_thread;
  owned_thread = &no_thread_state;  // for a signal handler meanwhile, and if there is no memory
  signal_fence();
  if (thread_place* const place = find_thread_place()) {
    void* pages = place->storage;
    if (pages == nullptr || !os::renew_pages(pages, sizeof(thread_storage))) {
      pages = keep_pages(sizeof(thread_storage));
      place->storage = pages;
    }
    if (pages != nullptr) owned_thread = static_cast<thread_state*>(pages);
  }
  return *owned_thread;
}

inline frame* inline_frames_of(thread_state& thread) noexcept {
  return reinterpret_cast<thread_storage&>(thread).inline_frames;
}

X3D2_NVTX_DETAIL_END_HIDDEN
