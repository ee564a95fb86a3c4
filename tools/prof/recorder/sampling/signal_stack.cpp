#include "recorder/sampling/signal_stack.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace x3d2::prof::recorder {
namespace {

constexpr std::size_t guard_bytes = 64U << 10;  // A page of any size.
constexpr std::size_t mapped_bytes = guard_bytes + sizeof(signal_memory);

// By system call, since the C library's function is interposed.
bool set_signal_stack(stack_t const& wanted) noexcept {
  return syscall(SYS_sigaltstack, &wanted, nullptr) == 0;
}

stack_t signal_stack() noexcept {
  stack_t current{};
  syscall(SYS_sigaltstack, nullptr, &current);
  return current;
}

}  // namespace

signal_memory* signal_memory::create() noexcept {
  void* const mapped = mmap(nullptr, mapped_bytes, PROT_NONE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  void* const usable = static_cast<char*>(mapped) + guard_bytes;
  if (mprotect(usable, sizeof(signal_memory), PROT_READ | PROT_WRITE) == 0) {
    return static_cast<signal_memory*>(usable);
  }
  munmap(mapped, mapped_bytes);
  return nullptr;
}

void signal_memory::destroy() noexcept {
  if (is(signal_stack()) && !set_signal_stack({nullptr, SS_DISABLE, 0})) return;
  munmap(reinterpret_cast<char*>(this) - guard_bytes, mapped_bytes);
}

void signal_memory::use_unless_thread_has_a_stack() noexcept {
  if (signal_stack().ss_size == 0) set_signal_stack({stack.data(), 0, stack.size()});
}

bool signal_stack_has_room() noexcept {
  // What SIGSTKSZ was while it was a constant. Linux itself demands more of a program with AMX.
#ifdef __x86_64__
  constexpr std::size_t least_bytes = 8U << 10;
#else
  constexpr std::size_t least_bytes = 16U << 10;
#endif
  return signal_stack().ss_size >= least_bytes;
}

}  // namespace x3d2::prof::recorder
