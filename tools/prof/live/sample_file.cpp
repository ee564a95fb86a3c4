#include "live/sample_file.hpp"

#include <sys/utsname.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <optional>
#include <unordered_map>

#include "common/sample_format.hpp"
#include "formats/json_text.hpp"
#include "live/live_file.hpp"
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

// Nothing for an entry that found no room, or whose writer was killed.
template <class Table>
std::optional<label> name_at(Table const& table, sampling::name_index index) {
  sampling::name_entry const& entry = table.entries[index];
  if (live::observe(entry.complete) == 0) return {};
  if (std::uint64_t{entry.offset} + entry.domain_length + entry.length > table.text.size())
    return {};
  char const* const text = table.text.data() + entry.offset;
  return label{{text, entry.domain_length}, {text + entry.domain_length, entry.length}};
}

class sample_reader {
 public:
  sample_reader(sampling::file const& file, profile& into) : file_{file}, into_{into} {
    for (sampling::name_index index = 0; index < file.paths.entries.size(); ++index) {
      if (auto const key = file.paths.entries[index].key) path_with_key_[key] = index;
    }
  }

  void read() {
    into_.samples.period_ns = file_.period_ns;
    std::map<sampling::name_index, std::vector<sampling::counter>> by_module;
    for (sampling::counter const counter : file_.counters) {
      if (counter.count != 0) by_module[place_of(counter).module].push_back(counter);
    }
    for (auto const& [module, counters] : by_module) read_module(module, counters);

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
  static sampling::place place_of(sampling::counter const& counter) {
    sampling::place place{};
    std::memcpy(&place, &counter.key, sizeof place);
    return place;
  }

  // One module at a time, since a large one's debug information takes much memory.
  void read_module(sampling::name_index index, std::vector<sampling::counter> const& counters) {
    std::string const module = name_at(file_.modules, index).value_or(label{}).name;
    std::optional<symbol_reader> symbols;
    if (module.rfind('/', 0) == 0) {
      std::uint64_t const stamp = sampling::file_stamp(module.c_str());
      if (stamp != 0 && stamp == file_.modules.entries[index].detail) {
        symbols.emplace(module);
      } else {
        into_.note({diagnostic::changed_module, 0, valid_utf8(module)});
      }
    }
    for (sampling::counter const& counter : counters) {
      sampling::place const place = place_of(counter);
      code_location location{valid_utf8(module), {}, place.system_time != 0};
      if (symbols) location.frames = from_own_code(symbols->frames_at_file_offset(place.offset));
      for (source_frame& frame : location.frames) {
        frame = {valid_utf8(frame.function), valid_utf8(frame.file), frame.line};
      }
      add(place.path, place.other_threads, location, counter.count);
    }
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
  profile& into_;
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

}  // namespace

void create_sample_file(fs::path const& live_directory) {
  auto const file = std::make_unique<sampling::file>();
  file->format = live::current;
  file->boot = live::this_boot();
  file->period_ns = kernel_tick_ns();
  file->may_interrupt = !kernel_defers_timer_signals();
  // Written out whole, because a store to a hole on a full disk is a SIGBUS in the program.
  replace_file(live_directory / sampling::file_name,
               {reinterpret_cast<char const*>(file.get()), sizeof *file});
}

sample_file::sample_file(fs::path const& live_directory) {
  fs::path const path = live_directory / sampling::file_name;
  if (std::error_code unused; fs::exists(path, unused))
    mapped_.emplace(path, mapped_file::access::read);
}

void sample_file::read(profile& into) const {
  if (!mapped_) return;
  check_live_signature(*mapped_, sizeof(sampling::file));
  auto const& file = *reinterpret_cast<sampling::file const*>(mapped_->data());
  if (file.period_ns == 0) {
    throw std::runtime_error{"cannot read " + mapped_->path().string() + ": it is damaged"};
  }
  sample_reader{file, into}.read();
  note_obstacles(file, into);
}

}  // namespace x3d2::prof
