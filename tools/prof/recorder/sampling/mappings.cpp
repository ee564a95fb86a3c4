#include "recorder/sampling/mappings.hpp"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstring>

namespace x3d2::prof::recorder {
namespace {

// The latest map that any thread has read. Its version is odd while it is being written. Nobody
// waits for it: a thread that cannot copy it reads its own.
code_map latest;
std::atomic<std::uint64_t> unloads, next_check_ns;

void copy_map(code_map& to, code_map const& from) noexcept {
  to.of = from.of;
  to.of.size = std::min<std::uint64_t>(to.of.size, to.mappings.size());
  std::copy_n(from.mappings.begin(), to.of.size, to.mappings.begin());
}

void adopt_latest(code_map& own) noexcept {
  std::uint64_t const version = live::observe(latest.version);
  if (version == own.version || version % 2 != 0) return;
  copy_map(own, latest);
  own.version = version;
  std::atomic_thread_fence(std::memory_order_acquire);
  if (live::observe(latest.version) != version) own.of = {};
}

void offer_as_latest(code_map& own) noexcept {
  std::uint64_t version = live::observe(latest.version) & ~std::uint64_t{1};
  if (!__atomic_compare_exchange_n(&latest.version, &version, version + 1, false, __ATOMIC_ACQ_REL,
                                   __ATOMIC_RELAXED)) {
    return;
  }
  std::atomic_thread_fence(std::memory_order_release);
  copy_map(latest, own);
  live::publish(latest.version, own.version = version + 2);
}

std::string_view take_field(std::string_view& line, char separator = ' ') noexcept {
  std::string_view const field = line.substr(0, line.find(separator));
  line.remove_prefix(std::min(line.find_first_not_of(separator, field.size()), line.size()));
  return field;
}

std::uint64_t hexadecimal(std::string_view digits) noexcept {
  std::uint64_t value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value, 16);
  return value;
}

// By system call, since the C library's functions are cancellation points and may be intercepted.
// Each line ends in a null character.
template <class Visit>
void for_each_line(long file, scratch_buffer& scratch, Visit visit) noexcept {
  char* const buffer = reinterpret_cast<char*>(scratch.data());
  for (std::size_t held = 0;;) {
    long const got = syscall(SYS_read, file, buffer + held, sizeof scratch - held);
    if (got <= 0) return;
    char* const end = buffer + held + got;
    char* line = buffer;
    for (char* stop = nullptr; (stop = std::find(line, end, '\n')) != end; line = stop + 1) {
      *stop = '\0';
      visit(std::string_view{line, static_cast<std::size_t>(stop - line)});
    }
    held = static_cast<std::size_t>(end - line);
    std::memmove(buffer, line, held);
  }
}

// Returns a hash of the executable mappings.
template <class Visit>
std::uint64_t for_each_mapping(scratch_buffer& scratch, Visit visit) noexcept {
  // /proc/self/maps is empty once the main thread has ended.
  long const maps = syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
  std::uint64_t hash = 0;
  // A line is `begin-end permissions offset device inode path`.
  for_each_line(maps, scratch, [&](std::string_view line) {
    std::string_view const begin = take_field(line, '-'), end = take_field(line);
    if (take_field(line).find('x') == std::string_view::npos) return;
    code_map::mapping const found{hexadecimal(begin), hexadecimal(end),
                                  hexadecimal(take_field(line)), 0};
    take_field(line);
    for (auto const part : {found.begin, found.end, hexadecimal(take_field(line))}) {
      hash = sampling::mix(hash, part);
    }
    visit(found, line.empty() ? "[anonymous]" : line);
  });
  syscall(SYS_close, maps);
  return hash;
}

void read_map(code_map& own, std::uintptr_t instruction, sampling::file& modules_in,
              scratch_buffer& scratch) noexcept {
  own.of = {0, 0, unloads};
  own.of.hash = for_each_mapping(scratch, [&](code_map::mapping found, std::string_view path) {
    if (own.of.size == own.mappings.size()) {
      if (instruction < found.begin || instruction >= found.end) return;
      --own.of.size;
    }
    found.module = store_module(modules_in, path);
    own.mappings[own.of.size++] = found;
  });
}

// A library that only ever calls others is never the one that a sample falls in. To find it, one
// thread looks for changes as often as a 400th of its time allows.
bool has_changed(code_map const& own, scratch_buffer& scratch) noexcept {
  constexpr std::uint64_t time_per_check = 400;
  std::uint64_t due_ns = next_check_ns;
  std::uint64_t const now_ns = read_clock(CLOCK_MONOTONIC);
  if (now_ns < due_ns || !next_check_ns.compare_exchange_strong(due_ns, UINT64_MAX)) return false;
  std::uint64_t const before_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
  std::uint64_t const hash = for_each_mapping(scratch, [](auto const&, auto const&) {});
  next_check_ns = now_ns + time_per_check * elapsed(before_ns, read_clock(CLOCK_THREAD_CPUTIME_ID));
  return hash != own.of.hash;
}

}  // namespace

std::optional<code_address> code_map::find(std::uint64_t address) const noexcept {
  if (address < mappings[0].begin) return {};
  mapping const* const end = mappings.data() + of.size;
  mapping const* const holder = std::partition_point(
      mappings.data(), end, [&](mapping const& each) { return each.end <= address; });
  if (holder == end || address < holder->begin) return {};
  return code_address{static_cast<sampling::name_index>(holder->module),
                      address - holder->begin + holder->file_offset};
}

void update(code_map& own, std::uintptr_t instruction, sampling::file& modules_in,
            scratch_buffer& scratch) noexcept {
  adopt_latest(own);
  if (own.of.unloads == unloads && own.find(instruction) && !has_changed(own, scratch)) return;
  read_map(own, instruction, modules_in, scratch);
  offer_as_latest(own);
}

void forget_mappings() noexcept { ++unloads; }

void reset_mappings_in_child() noexcept {
  next_check_ns = 0;
  if (latest.version % 2 == 0) return;
  latest.of = {};
  ++latest.version;
}

}  // namespace x3d2::prof::recorder
