#include "live/stack_collector.hpp"

#include <cstddef>
#include <cstring>

#include "live/sample_names.hpp"

namespace x3d2::prof {
namespace {

// Nothing if the entry is new and the list is full.
template <class Entry, std::size_t Size, class Places>
std::optional<std::uint32_t> place_in(sampling::growing_list<Entry, Size>& list, Places& places,
                                      typename Places::key_type const& key, Entry const& entry) {
  if (auto const found = places.find(key); found != places.end()) return found->second;
  if (places.size() == Size) return {};
  auto const place = static_cast<std::uint32_t>(places.size());
  places.emplace(key, place);
  list.entries[place] = entry;
  live::publish(list.used, place + 1);
  return place;
}

}  // namespace

stack_collector::stack_collector(sampling::file_with_stacks& file)
    : tables_{file.stacks}, unwinder_{[&counts = file.counts](sampling::name_index module) {
        std::string const path = name_at(counts.modules, module).value_or(label{}).name;
        return path == "[vdso]" || is_unchanged(counts, module) ? path : "";
      }} {}

void stack_collector::collect() {
  for (std::size_t index = 0; index < tables_.slots.size(); ++index) {
    if (live::observe(tables_.slot_states[index]) != sampling::slot_filled) continue;
    count(tables_.slots[index]);
    live::publish(tables_.slot_states[index], sampling::slot_free);
  }
}

bool stack_collector::has_backlog() const {
  std::size_t filled = 0;
  for (auto const& state : tables_.slot_states) {
    filled += live::observe(state) == sampling::slot_filled;
  }
  return filled > tables_.slots.size() / 4;
}

void stack_collector::count(sampling::stack_copy const& copy) {
  auto const call = innermost_call_of(unwinder_.unwind(copy));
  if (!call) return;
  auto const thread =
      place_in(tables_.threads, threads_, {copy.thread.process, copy.thread.thread}, copy.thread);
  if (thread) tables_.threads.entries[*thread] = copy.thread;  // It may have named itself since.

  sampling::stack_tally tally{};
  tally.innermost_call = *call;
  tally.thread = static_cast<std::uint16_t>(thread.value_or(UINT16_MAX));
  tally.path = copy.leaf.path;
  tally.other_threads = copy.leaf.other_threads;
  tally.system_time = copy.leaf.system_time;
  std::uint64_t key = 0;
  static_assert(offsetof(sampling::stack_tally, count) == sizeof key);
  std::memcpy(&key, &tally, sizeof key);
  if (auto const place = place_in(tables_.tallies, tallies_, key, tally)) {
    tables_.tallies.entries[*place].count += copy.count;
  }
}

std::optional<std::uint32_t> stack_collector::innermost_call_of(unwinder::stack const& stack) {
  std::uint32_t parent = stack.is_whole ? sampling::whole_stack : sampling::cut_stack;
  for (auto each = stack.functions.rbegin(); each != stack.functions.rend(); ++each) {
    auto const place = place_in(tables_.calls, calls_, {parent, each->module, each->file_offset},
                                {each->file_offset, each->module, parent});
    if (!place) return {};
    parent = sampling::first_call + *place;
  }
  return parent;
}

}  // namespace x3d2::prof
