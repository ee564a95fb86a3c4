#include "recorder/sampling/stack_copier.hpp"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>

namespace x3d2::prof::recorder {
namespace {

#if defined(__x86_64__)
// A function may keep saved registers this far below the stack pointer.
constexpr std::uintptr_t red_zone_bytes = 128;

std::uint64_t register_of(mcontext_t const& machine, unsigned number) noexcept {
  static constexpr std::array<int, sampling::register_count> places{
      REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
      REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  return static_cast<std::uint64_t>(machine.gregs[places[number]]);
}
#else
constexpr std::uintptr_t red_zone_bytes = 0;

std::uint64_t register_of([[maybe_unused]] mcontext_t const& machine,
                          [[maybe_unused]] unsigned number) noexcept {
#if defined(__aarch64__)
  return number < 31 ? machine.regs[number] : number == 31 ? machine.sp : machine.pc;
#elif defined(__powerpc64__)
  return machine.gp_regs[32];
#else
  return 0;  // In no module.
#endif
}
#endif

class pointer_list {
 public:
  pointer_list(sampling::stack_copy& into, address_range copied, code_map const& code) noexcept
      : into_{into}, copied_{copied}, code_{code} {}

  std::uint16_t size() const noexcept { return size_; }
  bool is_full() const noexcept { return size_ == into_.pointers.size(); }

  void add_if_pointer(std::uint64_t position, std::uint64_t value) noexcept {
    if (value == 0 || value >> 55 != 0 || is_full()) return;
    value &= mask<48>;  // AArch64 signs return addresses in the bits above.
    bool const in_stack = copied_.begin <= value && value <= copied_.end;
    auto const target = in_stack ? code_address{0, value - copied_.begin} : code_.find(value);
    if (!target) return;
    into_.pointers[size_++] = {target->file_offset & mask<sampling::offset_bits>,
                               target->module & mask<sampling::module_bits>, !in_stack,
                               position & mask<16>};
  }

 private:
  sampling::stack_copy& into_;
  address_range copied_;
  code_map const& code_;
  std::uint16_t size_ = 0;
};

// The end of a fiber's stack is not known, and other memory follows it.
address_range part_to_copy(std::uintptr_t stack_pointer, address_range own_stack) noexcept {
  constexpr std::size_t foreign_stack_bytes = 32U << 10;
  std::uintptr_t const begin = (stack_pointer - red_zone_bytes) & ~std::uintptr_t{7};
  bool const is_own = own_stack.begin <= stack_pointer && stack_pointer < own_stack.end;
  return {begin, is_own ? std::min(own_stack.end, begin + sampling::most_stack_bytes)
                        : begin + foreign_stack_bytes};
}

}  // namespace

std::uintptr_t instruction_of(ucontext_t const& interrupted) noexcept {
  return register_of(interrupted.uc_mcontext, sampling::register_count - 1);
}

void copy_stack(sampling::stack_copy& into, ucontext_t const& interrupted, address_range own_stack,
                code_map const& code, scratch_buffer& scratch) noexcept {
  mcontext_t const& machine = interrupted.uc_mcontext;
  address_range const copied =
      part_to_copy(register_of(machine, sampling::stack_register), own_stack);
  pointer_list found{into, copied, code};
  for (unsigned number = 0; number < sampling::register_count; ++number) {
    found.add_if_pointer(number, register_of(machine, number));
  }
  into.registers = found.size();

  // The kernel does the reading, so that a guard page ends the copy and not the program.
  constexpr std::size_t word_bytes = sizeof scratch[0];
  for (std::uintptr_t next = copied.begin; next < copied.end && !found.is_full();) {
    std::size_t const wanted = std::min(sizeof scratch, copied.end - next);
    iovec const to{scratch.data(), wanted}, from{reinterpret_cast<void*>(next), wanted};
    long const got = syscall(SYS_process_vm_readv, into.thread.thread, &to, 1UL, &from, 1UL, 0UL);
    if (got < static_cast<long>(word_bytes)) break;
    std::size_t const words = static_cast<std::size_t>(got) / word_bytes;
    std::size_t const first = (next - copied.begin) / word_bytes;
    for (std::size_t word = 0; word < words; ++word) {
      found.add_if_pointer(first + word, scratch[word]);
    }
    next += words * word_bytes;
  }
  into.words = static_cast<std::uint16_t>(found.size() - into.registers);
}

}  // namespace x3d2::prof::recorder
