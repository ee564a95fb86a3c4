#include "live/sample_file.hpp"

#include <sys/utsname.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <optional>
#include <set>
#include <unordered_map>

#include "formats/json_text.hpp"
#include "formats/numbers.hpp"
#include "live/live_file.hpp"
#include "live/sample_names.hpp"
#include "model/stacks.hpp"
#include "system/launcher.hpp"
#include "system/symbols.hpp"

namespace x3d2::prof {
namespace {

// CPU timers are looked at once a tick, so a shorter period would give no more samples.
std::uint64_t kernel_tick_ns() {
  timespec tick{};
  clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
  return static_cast<std::uint64_t>(std::clamp(tick.tv_nsec, 1'000'000L, 10'000'000L));
}

// Earlier kernels raise a CPU timer's signal in the tick itself, which may fall in a system call.
bool kernel_defers_timer_signals() {
  utsname system{};
  uname(&system);
  std::string_view const machine = system.machine;
  char const* const since = machine == "x86_64" ? "5.10" : machine == "aarch64" ? "5.16" : nullptr;
  return since && strverscmp(system.release, since) >= 0;
}

class sample_reader {
 public:
  /// `stacks` may be null.
  sample_reader(sampling::file const& file, sampling::stack_tables const* stacks, profile& into)
      : file_{file}, stacks_{stacks}, into_{into} {
    for (sampling::name_index index = 0; index < file.paths.entries.size(); ++index) {
      if (auto const key = file.paths.entries[index].key) path_with_key_[key] = index;
    }
  }

  void read() {
    into_.samples.period_ns = file_.period_ns;
    // The run may go on, so these are taken before what they refer to.
    auto const tallies =
        stacks_ ? entries_of(stacks_->tallies) : std::vector<sampling::stack_tally>{};
    if (stacks_) calls_ = entries_of(stacks_->calls);
    std::map<sampling::name_index, module_contents> by_module;
    for (sampling::call const& call : calls_)
      by_module[call.module].functions.insert(call.function_offset);
    for (sampling::counter const counter : file_.counters) {
      if (counter.count != 0) by_module[place_of(counter).module].counters.push_back(counter);
    }
    for (auto const& [module, contents] : by_module) read_module(module, contents);
    if (stacks_) read_stacks(tallies);

    for (sampling::name_index path = 0; path < file_.unplaced.size(); ++path) {
      for (bool const other_threads : {false, true}) {
        if (std::uint64_t const count = file_.unplaced[path][other_threads]) {
          add(path, other_threads, {}, count);
          into_.note({diagnostic::unplaced_samples});
        }
      }
    }
  }

 private:
  struct module_contents {
    std::vector<sampling::counter> counters;
    std::set<std::uint64_t> functions;
  };

  template <class Entry, std::size_t Size>
  static std::vector<Entry> entries_of(sampling::growing_list<Entry, Size> const& list) {
    return {list.entries.begin(),
            list.entries.begin() + std::min<std::size_t>(live::observe(list.used), Size)};
  }

  static sampling::place place_of(sampling::counter const& counter) {
    sampling::place place{};
    std::memcpy(&place, &counter.key, sizeof place);
    return place;
  }

  // One module at a time, since a large one's debug information takes much memory.
  void read_module(sampling::name_index index, module_contents const& contents) {
    std::string const module = name_at(file_.modules, index).value_or(label{}).name;
    std::optional<symbol_reader> symbols;
    if (is_unchanged(file_, index)) {
      symbols.emplace(module);
    } else if (module.rfind('/', 0) == 0) {
      into_.note({diagnostic::changed_module, 0, valid_utf8(module)});
    }
    if (symbols && !contents.counters.empty() && symbols->has_unreadable_compression()) {
      into_.note({diagnostic::compressed_debug_info, 0, valid_utf8(module)});
    }
    for (std::uint64_t const offset : contents.functions) {
      auto const frames = symbols && offset != 0 ? symbols->frames_at_file_offset(offset)
                                                 : std::vector<source_frame>{};
      functions_.try_emplace({index, offset}, valid_utf8(module),
                             frames.empty() ? "" : valid_utf8(frames.back().function));
    }
    for (sampling::counter const& counter : contents.counters) {
      sampling::place const place = place_of(counter);
      code_location location{valid_utf8(module), {}, place.system_time != 0};
      if (symbols) location.frames = from_own_code(symbols->frames_at_file_offset(place.offset));
      for (source_frame& frame : location.frames) {
        frame = {valid_utf8(frame.function), valid_utf8(frame.file), frame.line};
      }
      add(place.path, place.other_threads, location, counter.count);
    }
  }

  void read_stacks(std::vector<sampling::stack_tally> const& tallies) {
    auto const threads = entries_of(stacks_->threads);
    std::map<std::size_t, std::vector<sampling::stack_tally>> by_thread;
    for (auto const& tally : tallies) by_thread[tally.thread].push_back(tally);
    for (auto const& [index, own] : by_thread) {
      ns_by_stack times;
      for (sampling::stack_tally const& tally : own) {
        sampled_stack stack = stack_of(tally);
        if (!stack.functions.empty()) times[std::move(stack)] += tally.count * file_.period_ns;
      }
      add_thread(into_.samples,
                 index < threads.size() ? describe(threads[index]) : sampled_thread{}, times);
    }
  }

  sampled_thread describe(sampling::sampled_thread const& thread) const {
    label const variables = name_at(stacks_->launchers, thread.launcher).value_or(label{});
    return {placement_from(variables.name).rank, thread.process, thread.thread,
            valid_utf8(text_in(thread.name))};
  }

  sampled_stack stack_of(sampling::stack_tally const& tally) {
    sampled_stack stack{
        {path_at(tally.path), tally.other_threads != 0}, {}, tally.system_time != 0};
    std::size_t index = tally.innermost_call;
    // A parent comes before its children, unless the file is damaged.
    for (std::size_t end = calls_.size() + sampling::first_call;
         index >= sampling::first_call && index < end;) {
      sampling::call const& call = calls_[index - sampling::first_call];
      sampled_function const& function = functions_.at({call.module, call.function_offset});
      // The wrappers of MPI's calls and of a thread's start are no callers of the program's.
      if (stack.functions.empty() || !is_profilers_module(function.module())) {
        stack.functions.push_back(function);
      }
      end = std::exchange(index, call.parent);
    }
    stack.cut_short = index != sampling::whole_stack;
    std::reverse(stack.functions.begin(), stack.functions.end());
    return stack;
  }

  void add(sampling::name_index path, bool other_threads, code_location const& location,
           std::uint64_t count) {
    ns_by_location*& times = ranges_[{path, other_threads}];
    if (!times) times = &into_.samples.ranges[{path_at(path), other_threads}];
    (*times)[location] += count * file_.period_ns;
  }

  call_path path_at(sampling::name_index index) {
    call_path path;
    while (index != sampling::no_name) {
      auto const name = name_at(file_.paths, index);
      if (!name || path.size() > limits::depth) {
        path.push_back({"x3d2-prof", "(folded)"});
        into_.note({diagnostic::folded_samples});
        break;
      }
      path.push_back({valid_utf8(name->domain), valid_utf8(name->name)});
      std::uint64_t const parent_key = file_.paths.entries[index].detail;
      auto const parent = path_with_key_.find(parent_key);
      index = parent_key == 0                  ? sampling::no_name
              : parent == path_with_key_.end() ? sampling::no_room
                                               : parent->second;
    }
    std::reverse(path.begin(), path.end());
    return path;
  }

  sampling::file const& file_;
  sampling::stack_tables const* stacks_;
  profile& into_;
  std::vector<sampling::call> calls_;
  std::map<std::pair<sampling::name_index, std::uint64_t>, sampled_function> functions_;
  std::unordered_map<std::uint64_t, sampling::name_index> path_with_key_;
  std::map<std::pair<sampling::name_index, bool>, ns_by_location*> ranges_;
};

void note_obstacles(sampling::file const& file, profile& into) {
  if (file.processes == 0) into.note({diagnostic::no_sampler});
  if (std::uint32_t const yielded = file.processes_yielded) {
    into.note(
        {diagnostic::sampling_signal_taken, yielded, valid_utf8(text_in(file.first_to_yield))});
  }
  into.note_count(diagnostic::no_sampling_timer, static_cast<unsigned>(file.timer_errno));
  if (file.may_interrupt != 0) into.note({diagnostic::samples_may_interrupt});
  if (!symbol_reader::is_available) into.note({diagnostic::no_symbol_reader});
}

// A few samples more or less are chance, and a few are always on their way to the unwinder.
void note_lost_samples(bool has_stacks, profile& into) {
  cpu_samples const& samples = into.samples;
  auto const notable_lack = [&](std::uint64_t part_ns, std::uint64_t all_ns, std::uint64_t one_in) {
    constexpr std::uint64_t fewest_samples = 25;
    std::uint64_t const lack_ns = elapsed(part_ns, all_ns);
    return lack_ns > std::max(all_ns / one_in, fewest_samples * samples.period_ns) ? lack_ns : 0;
  };
  std::uint64_t const sampled_ns = total_ns(samples.in_all_ranges());
  std::uint64_t const unsampled_ns = notable_lack(sampled_ns, into.run.cpu_ns, 10);
  if (unsampled_ns != 0 && !into.run.window_ns) {
    into.note({diagnostic::unsampled_time, unsampled_ns,
               percent_text(ratio(unsampled_ns, into.run.cpu_ns))});
  }
  if (!has_stacks || into.run.end.how == ending::way::running) return;
  std::uint64_t unwound_ns = 0;
  for (auto const& [stack, ns] : samples.stacks) unwound_ns += ns;
  into.note_count(diagnostic::samples_not_unwound,
                  samples.count_of(notable_lack(unwound_ns, sampled_ns, 50)));
}

}  // namespace

void create_sample_file(fs::path const& live_directory) {
  auto const file = std::make_unique<sampling::file_with_stacks>();
  file->counts.format = live::current;
  file->counts.boot = live::this_boot();
  file->counts.period_ns = kernel_tick_ns();
  file->counts.may_interrupt = !kernel_defers_timer_signals();
  // Written out whole, because a store to a hole on a full disk is a SIGBUS in the program.
  replace_file(live_directory / sampling::file_name,
               {reinterpret_cast<char const*>(file.get()), sizeof *file});
}

sample_file::sample_file(fs::path const& live_directory, mapped_file::access wanted) {
  fs::path const path = live_directory / sampling::file_name;
  if (std::error_code unused; fs::exists(path, unused)) mapped_.emplace(path, wanted);
}

sampling::file_with_stacks* sample_file::with_stacks() const {
  if (!mapped_ || mapped_->size() < sizeof(sampling::file_with_stacks)) return nullptr;
  return reinterpret_cast<sampling::file_with_stacks*>(mapped_->data());
}

stack_collector* sample_file::collector() {
  if (!collector_ && with_stacks()) collector_.emplace(*with_stacks());
  return collector_ ? &*collector_ : nullptr;
}

void sample_file::collect_stacks() {
  if (auto* const stacks = collector()) stacks->collect();
}

bool sample_file::collect_stacks_if_due(std::uint64_t now_ns) {
  constexpr std::uint64_t period_ns = 1'000'000'000;
  auto* const stacks = collector();
  if (!stacks) return false;
  if (!last_collection_ns_) last_collection_ns_ = now_ns;
  if (now_ns - *last_collection_ns_ < period_ns && !stacks->has_backlog()) return false;
  last_collection_ns_ = now_ns;
  stacks->collect();
  return stacks->has_backlog();
}

void sample_file::read(profile& into) const {
  if (!mapped_) return;
  check_live_signature(*mapped_, sizeof(sampling::file));
  auto const& file = *reinterpret_cast<sampling::file const*>(mapped_->data());
  if (file.period_ns == 0) {
    throw std::runtime_error{"cannot read " + mapped_->path().string() + ": it is damaged"};
  }
  sampling::stack_tables const* const stacks = with_stacks() ? &with_stacks()->stacks : nullptr;
  sample_reader{file, stacks, into}.read();
  note_obstacles(file, into);
  if (file.processes != 0) note_lost_samples(stacks != nullptr, into);
}

}  // namespace x3d2::prof
