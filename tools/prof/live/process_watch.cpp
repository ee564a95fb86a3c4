#include "live/process_watch.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "common/host_memory.hpp"
#include "formats/profile_json.hpp"
#include "live/live_reader.hpp"

namespace x3d2::prof {

process_watch::process_watch(live_directory const& live, profile description, timeline* trace)
    : live_{live},
      trace_{trace},
      samples_{live.path(), mapped_file::access::write},
      sum_{std::move(description)} {}

bool process_watch::poll() noexcept {
  constexpr std::uint64_t search_period_ns = 20'000'000;
  std::uint64_t const now = read_clock(CLOCK_MONOTONIC);
  bool const search = now - last_search_ns_ > search_period_ns;
  if (search) last_search_ns_ = now;
  try {
    if (search) find_new_processes();
  } catch (std::exception const&) {
    // finish() tries again, and reports it.
  }
  try {
    if (search) note_ends();
    if (search) read_memory_peaks();
    bool const any_events = drain_events();
    if (search && failure_.empty()) fold_ended();
    return samples_.collect_stacks_if_due(now) || any_events;
  } catch (std::exception const& error) {
    failure_ = cause_of(error);
    return false;
  }
}

profile process_watch::finish(std::uint64_t cpu_ns) {
  if (live_.is_intact()) find_new_processes();
  if (!failure_.empty()) throw std::runtime_error{failure_};
  std::vector<live_file*> files;
  for (auto& [path, each] : processes_) {
    files.push_back(&each.file);
    // By the locks, since a process that has ended keeps its id until its parent asks for it.
    outliving_ += each.file.is_running();
  }
  drain_events();
  std::vector<open_interval> still_open;
  run_state state = ended_state(live_.control(), outliving_);
  if (!live_.is_intact()) state.control.recorder_errno = 0;  // note_removal() names the cause.
  profile result = std::move(sum_).complete(files, state, trace_ ? &still_open : nullptr);
  result.run.cpu_ns = cpu_ns;
  samples_.collect_stacks();
  samples_.read(result);
  if (trace_) trace_->add_open(still_open);
  if (!live_.is_intact()) note_removal(result);
  return result;
}

void process_watch::find_new_processes() {
  std::uint32_t const begun = live_.processes_begun();
  if (begun == processes_listed_) return;
  for (auto const& path : files_in(live_.path(), live::process_file_prefix)) {
    if (processes_.count(path) != 0 || obsolete_.count(path) != 0) continue;
    // A file without a header is found again, when its process announces it.
    if (!live_file{path, mapped_file::access::read}.read_header()) continue;
    processes_.try_emplace(path, path).first->second.file.read_header();
    ++processes_found_;
  }
  processes_listed_ = begun;
}

void process_watch::note_ends() {
  for (auto& [path, each] : processes_) {
    live::header& header = each.file.header();
    // The id is only a hint, since it may be of another namespace. The lock decides.
    if (header.gone_ns != 0 || kill(header.pid, 0) == 0) continue;
    auto const locked = is_locked(path);
    if (locked == true) continue;
    header.gone_ns = live_.control().clock.now();
    each.can_be_folded = locked.has_value() || header.exit_ns != 0;
  }
}

// A process that is killed, as for want of memory, cannot tell its own.
void process_watch::read_memory_peaks() {
  std::uint64_t const now = read_clock(CLOCK_MONOTONIC);
  if (std::chrono::nanoseconds{now - last_memory_reading_ns_} < pulse_period / 2) return;
  last_memory_reading_ns_ = now;
  struct stat own {};
  if (stat(live::pid_namespace_path, &own) != 0) return;
  for (auto& [path, each] : processes_) {
    live::header& header = each.file.header();
    if (header.gone_ns + header.exit_ns != 0 || header.pid_namespace != own.st_ino) continue;
    std::string const status = "/proc/" + std::to_string(header.pid) + "/status";
    std::uint64_t const bytes = peak_resident_bytes(status.c_str());
    if (bytes > header.peak_host_bytes) header.peak_host_bytes = bytes;
  }
}

// It goes on after a failure, so that the program is not held up.
bool process_watch::drain_events() {
  if (!trace_) return false;
  bool any = false;
  for (auto& [path, each] : processes_) {
    try {
      any |= each.events.drain(each.file, *trace_);
    } catch (std::exception const& error) {
      trace_->fail(cause_of(error));
    }
  }
  trace_->flush(live_.control().clock);
  return any;
}

void process_watch::fold_ended() {
  // The sum is written anew each time, so a batch must be worth that.
  constexpr std::size_t smallest_batch_bytes = 4U << 20;
  constexpr std::size_t smallest_file_bytes = 64U << 10;
  std::size_t const least_bytes = std::max(smallest_batch_bytes, stored_bytes_);
  // Readers are locked out meanwhile, and processes may end faster than they can be folded.
  std::size_t const most_bytes = 4 * least_bytes;
  std::vector<live_file*> ended;
  std::size_t bytes = 0;
  for (auto& [path, each] : processes_) {
    if (!each.can_be_folded) continue;
    // The files of a process that called exec follow each other, and must stay together.
    if (bytes >= most_bytes && each.file.header().pid != ended.back()->header().pid) break;
    ended.push_back(&each.file);
    bytes += std::max<std::size_t>(each.file.header().used_bytes, smallest_file_bytes);
  }
  if (bytes < least_bytes) return;
  file_lock const no_readers{live_.path() / live::description_file, file_lock::mode::exclusive};
  if (no_readers.is_held_by_another()) return;

  std::vector<open_interval> still_open;
  sum_.fold(ended, trace_ ? &still_open : nullptr);
  if (trace_) trace_->add_open(still_open);
  ++batch_;
  for (live_file* file : ended) {
    file->header().fold_batch = batch_;
    if (trace_) trace_->forget_process(file->header().pid);
    processes_.erase(*obsolete_.insert(file->path()).first);
  }
  try {
    if (live_.is_intact()) store_sum();
  } catch (std::system_error const&) {
    // The processes' own files stay until a later sum can be stored.
  }
}

void process_watch::store_sum() {
  if (auto const& windows = sum_.windows; windows.size() != stored_windows_) {
    replace_file(live_.path() / windows_file, {reinterpret_cast<char const*>(windows.data()),
                                               windows.size() * sizeof(process_window)});
    stored_windows_ = windows.size();
  }
  fs::path const file = live_.path() / (ended_file_prefix + std::to_string(batch_));
  write_profile(file, sum_.measured);
  for (auto const& path : std::exchange(obsolete_, {file})) unlink(path.c_str());
  stored_bytes_ = fs::file_size(file);
}

void process_watch::note_removal(profile& result) const {
  // A process that began afterwards could not even be counted.
  result.run.incomplete = live_.control().recorder_errno != 0 || processes_found_ == 0 ||
                          processes_found_ < live_.processes_begun();
  result.note({result.run.incomplete ? diagnostic::live_folder_removed
                                     : diagnostic::live_folder_removed_late,
               0, live_.path().string()});
}

}  // namespace x3d2::prof
