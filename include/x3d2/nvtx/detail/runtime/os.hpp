// SPDX-License-Identifier: BSD-3-Clause
// Every call to the operating system: what each does, then POSIX, then Windows.
#pragma once

#include <x3d2/nvtx/detail/config.hpp>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#if defined(_WIN32)
// NVTX includes <windows.h> too. Its three troublesome macros stay as the user had them.
#pragma push_macro("min")
#pragma push_macro("max")
#pragma push_macro("small")
#include <windows.h>
#pragma pop_macro("small")
#pragma pop_macro("max")
#pragma pop_macro("min")

extern "C" IMAGE_DOS_HEADER __ImageBase;  // the linker's name for this module's first byte
#else
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>
#endif

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

using any_function = void (*)();

namespace os {

inline std::uint32_t process_id() noexcept;

/// As tools know the calling thread.
inline std::uint32_t thread_id() noexcept;

/// No two living threads have the same one, and the system soon reuses that of an ended thread.
inline void const* thread_identity() noexcept;

inline void yield() noexcept;
inline void sleep_millisecond() noexcept;

/// An environment variable, or null.
inline char const* variable(char const* name) noexcept;

/// Takes none of stdio's locks.
inline void write_to_stderr(char const* text, std::size_t size) noexcept;

/// Null if there is no memory. One module may release what another allocated.
inline void* allocate_zeroed(std::size_t size) noexcept;
inline void release(void* memory) noexcept;

/// Zeroed memory, or null. Unlike the heap, safe in a signal handler and in an annotated allocator.
inline void* map_pages(std::size_t size) noexcept;
inline std::size_t page_size() noexcept;

/// Zeroes whole pages. To ThreadSanitizer, which cannot see that their thread has ended, they are
/// new.
inline bool renew_pages(void* pages, std::size_t size) noexcept;

/// A function of the tool that NVTX has loaded already, or null.
inline any_function find_tool_function(char const* name) noexcept;

struct address_range {
  std::uintptr_t begin = 0;
  std::uintptr_t size = 0;

  [[nodiscard]] bool holds(void const* address) const noexcept {
    return reinterpret_cast<std::uintptr_t>(address) - begin < size;
  }
};

/// The read-only memory that holds this module's literals. Empty where that cannot be told.
inline address_range constants_of_this_module() noexcept;

/// One variable for each `Tag` and thread. Reach it through `per_thread`.
template <class Tag, auto Initial>
inline thread_local auto thread_variable = Initial;

#if !defined(_WIN32)

template <class Tag, auto Initial>
X3D2_NVTX_DETAIL_INLINE auto& per_thread() noexcept {
  return thread_variable<Tag, Initial>;
}

/// The calling thread's error codes. `error_number` is where it keeps errno.
struct error_codes {
  X3D2_NVTX_DETAIL_INLINE explicit error_codes(int const* error_number) noexcept
      : number{*error_number} {}
  X3D2_NVTX_DETAIL_INLINE void restore(int* error_number) const noexcept { *error_number = number; }

  int number;
};

/// A cancellation would unwind through our functions, which ends the program. It waits for this.
class uncancelled {
 public:
  X3D2_NVTX_DETAIL_INLINE uncancelled() noexcept {
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_);
  }
  uncancelled(uncancelled const&) = delete;
  uncancelled& operator=(uncancelled const&) = delete;
  X3D2_NVTX_DETAIL_INLINE ~uncancelled() { pthread_setcancelstate(before_, &before_); }

 private:
  int before_ = PTHREAD_CANCEL_ENABLE;
};

/// How long an unloading module waits for the lock.
inline constexpr std::uint32_t unload_patience_ms = ~std::uint32_t{};

inline std::uint32_t process_id() noexcept { return static_cast<std::uint32_t>(getpid()); }

inline std::uint32_t thread_id() noexcept {
#if defined(__APPLE__)
  std::uint64_t id = 0;
  pthread_threadid_np(nullptr, &id);
  return static_cast<std::uint32_t>(id);
#else
  return static_cast<std::uint32_t>(syscall(SYS_gettid));
#endif
}

inline void const* thread_identity() noexcept { return &errno; }

inline void yield() noexcept { sched_yield(); }

inline void sleep_millisecond() noexcept {
  timespec const millisecond{0, 1000000};
  nanosleep(&millisecond, nullptr);
}

inline char const* variable(char const* name) noexcept { return std::getenv(name); }

inline void write_to_stderr(char const* text, std::size_t size) noexcept {
  uncancelled const meanwhile;
  [[maybe_unused]] auto const written = write(STDERR_FILENO, text, size);
}

inline void* allocate_zeroed(std::size_t size) noexcept { return std::calloc(1, size); }
inline void release(void* memory) noexcept { std::free(memory); }

inline void* map_pages(std::size_t size) noexcept {
  void* const pages =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return pages != MAP_FAILED ? pages : nullptr;
}
inline std::size_t page_size() noexcept { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

inline bool renew_pages(void* pages, std::size_t size) noexcept {
  return mmap(pages, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
              0) == pages;
}

inline any_function find_tool_function(char const* name) noexcept {
  char const* const path = variable("NVTX_INJECTION64_PATH");
  if (path == nullptr) return nullptr;
  void* const tool = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  void* const function = tool != nullptr ? dlsym(tool, name) : nullptr;
  if (function == nullptr) dlerror();  // leave no error of ours behind
  return reinterpret_cast<any_function>(function);
}

#if defined(__ELF__) && defined(__LP64__)
// Declared here because <elf.h> would give users thousands of macros, and asking the loader would
// take its lock.
struct elf_header {
  unsigned char before_segments[32];
  std::uint64_t segments_offset;
  unsigned char before_count[16];
  std::uint16_t segment_count;
};

struct elf_segment {
  std::uint32_t type, flags;
  std::uint64_t offset, address, physical_address, file_size, size, alignment;
};

/// The linker's name for this module's first byte. Null if the header is not loaded.
extern elf_header const module_header __asm__("__ehdr_start")
    __attribute__((weak)) X3D2_NVTX_DETAIL_HIDDEN;

inline address_range constants_of_this_module() noexcept {
  constexpr std::uint32_t loaded = 1;
  constexpr std::uint32_t writable = 2;
  auto base = reinterpret_cast<std::uintptr_t>(&module_header);
  if (base == 0) return {};
  auto const* segment = reinterpret_cast<elf_segment const*>(base + module_header.segments_offset);
  for (auto const* const end = segment + module_header.segment_count; segment != end; ++segment) {
    if (segment->type != loaded) continue;
    if (segment->offset == 0) base -= segment->address;  // the first, which holds the header
    address_range const range{base + segment->address, segment->size};
    if ((segment->flags & writable) == 0 && range.holds("a literal")) return range;
  }
  return {};
}
#else
inline address_range constants_of_this_module() noexcept { return {}; }
#endif

#else  // Windows

/// Each module may have a C library of its own, so errno is not where another module found it.
struct error_codes {
  explicit error_codes(int const* /*error_number*/) noexcept
      : last{GetLastError()}, number{errno} {}
  void restore(int* /*error_number*/) const noexcept {
    errno = number;
    SetLastError(last);
  }

  DWORD last;
  int number;
};

template <class Tag, auto Initial>
X3D2_NVTX_DETAIL_OUTLINE auto& locate_thread_variable() noexcept {
  return thread_variable<Tag, Initial>;
}

/// MinGW finds thread-local data through calls that clear the last error.
template <class Tag, auto Initial>
auto& per_thread() noexcept {
  error_codes const errors{nullptr};
  auto& found = locate_thread_variable<Tag, Initial>();
  errors.restore(nullptr);
  return found;
}

struct [[maybe_unused]] uncancelled {};

/// At exit, Windows ends the other threads before it unloads a DLL. One may have held the lock.
inline constexpr std::uint32_t unload_patience_ms = 1000;

inline std::uint32_t process_id() noexcept { return GetCurrentProcessId(); }
inline std::uint32_t thread_id() noexcept { return GetCurrentThreadId(); }

#if defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"  // g++ 12 takes the segment's offset for a pointer
#endif
inline void const* thread_identity() noexcept { return NtCurrentTeb(); }
#if defined(__GNUC__)
#pragma GCC diagnostic pop
#endif

inline void yield() noexcept { SwitchToThread(); }
inline void sleep_millisecond() noexcept { Sleep(1); }

inline char const* variable(char const* name) noexcept {
#if defined(_MSC_VER)
#pragma warning(suppress : 4996)
#endif
  return std::getenv(name);
}

inline void write_to_stderr(char const* text, std::size_t size) noexcept {
  DWORD written = 0;
  WriteFile(GetStdHandle(STD_ERROR_HANDLE), text, static_cast<DWORD>(size), &written, nullptr);
}

inline void* allocate_zeroed(std::size_t size) noexcept {
  return HeapAlloc(GetProcessHeap(), HEAP_ZERO_MEMORY, size);
}
inline void release(void* memory) noexcept { HeapFree(GetProcessHeap(), 0, memory); }

inline void* map_pages(std::size_t size) noexcept {
  return VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}
inline std::size_t page_size() noexcept { return 4096; }

inline bool renew_pages(void* pages, std::size_t size) noexcept {
  return std::memset(pages, 0, size) == pages;
}

inline any_function find_tool_function(char const* name) noexcept {
  wchar_t path[2048];
  constexpr DWORD most = sizeof path / sizeof *path;
  DWORD const size = GetEnvironmentVariableW(L"NVTX_INJECTION64_PATH", path, most);
  HMODULE const tool = size != 0 && size < most ? GetModuleHandleW(path) : nullptr;
  return tool != nullptr ? reinterpret_cast<any_function>(GetProcAddress(tool, name)) : nullptr;
}

inline address_range constants_of_this_module() noexcept {
  MEMORY_BASIC_INFORMATION region{};
  for (auto const* at = reinterpret_cast<char const*>(&__ImageBase);
       VirtualQuery(at, &region, sizeof region) != 0 && region.AllocationBase == &__ImageBase;
       at += region.RegionSize) {
    address_range const range{reinterpret_cast<std::uintptr_t>(at), region.RegionSize};
    if (region.Protect == PAGE_READONLY && range.holds("a literal")) return range;
  }
  return {};
}

/// Windows merges no symbols, so modules meet in a named piece of memory. Returns what the first
/// module of the process offered under that name; that module is never unloaded.
X3D2_NVTX_DETAIL_RARE void* first_offered(char const* name, void* offer) noexcept {
  char full_name[96];
  std::snprintf(full_name, sizeof full_name, "Local\\%s.%u", name, process_id());
  HANDLE const mapping =
      CreateFileMappingA(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE, 0, sizeof offer, full_name);
  if (mapping == nullptr) return offer;
  void* const view = MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, sizeof offer);
  void* first = offer;
  if (view != nullptr) {
    first = InterlockedCompareExchangePointer(static_cast<void**>(view), offer, nullptr);
    UnmapViewOfFile(view);
  }
  if (first != nullptr) {
    CloseHandle(mapping);
    return first;
  }
  HMODULE pinned = nullptr;  // and the mapping stays open
  GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     static_cast<char const*>(offer), &pinned);
  return offer;
}

#endif

}  // namespace os
X3D2_NVTX_DETAIL_END_HIDDEN
