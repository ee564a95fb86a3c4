#include "recorder/process.hpp"

#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <map>
#include <memory>

#include "common/host_memory.hpp"
#include "recorder/cold_section.hpp"
#include "recorder/gpu/join.hpp"
#include "recorder/range_cost.hpp"

namespace x3d2::prof::recorder {

/// A forked child starts its own at its first event, so a fork that leads to an exec costs nothing.
struct recording {
  live_writer file{live_directory(), shared_control()};
  std::vector<thread_log*> logs, idle_logs;
  std::map<std::uint32_t, std::string> early_thread_names;
  recording const* before_fork = nullptr;
};

namespace {

// A leak checker in the program reads neither `since_fork` nor what a fork has cleared.
recording const* latest_recording;
std::uint32_t generations;
pthread_key_t thread_end;

void retire_thread(void*) {
  if (!this_thread.has_own_log()) return;
  with_log([](thread_log& log) {
    log.retire();
    cold_section const section;
    this_thread.log = nullptr;
    this_thread.generation = this_thread.log_generation = thread_state::no_log;
    if (since_fork->main_log == &log) since_fork->main_log = nullptr;
    log.label() = {};
    since_fork->current.load()->idle_logs.push_back(&log);
  });
}

[[gnu::destructor]] void note_exit() {
  recording* const current = since_fork->current;
  if (!current) return;
  current->file.header().exit_ns = shared_clock().now();
  unobtrusive const quiet;
  current->file.header().peak_host_bytes = peak_resident_bytes("/proc/self/status");
  // The exit may come from a signal handler, on a thread that holds the lock.
  if (std::unique_lock const lock{since_fork->cold_mutex, std::try_to_lock}) {
    for (thread_log const* log : current->logs) {
      if (log->label().id == 0) continue;
      if (auto const given = scheduling_of(log->label().id)) log->shown().scheduled = *given;
    }
  }
}

// The caller holds a cold_section.
recording& current_recording() {
  if (since_fork->current) return *since_fork->current;
  if (live::observe(shared_control().ended) != 0) {
    report_not_recorded("it began to annotate after the program had ended; have that wait for it");
  }
  auto* const begun = new recording;
  begun->before_fork = std::exchange(latest_recording, begun);
  if (generations == 0) pthread_key_create(&thread_end, retire_thread);
  since_fork->generation = ++generations;
  return *(since_fork->current = begun);
}

thread_log& log_for(live::thread_label label) {
  cold_section const section;
  recording& current = current_recording();
  thread_log* log = nullptr;
  // The main thread gets a new one, so that all its ranges are its own.
  if (current.idle_logs.empty() || label.id == static_cast<std::uint32_t>(getpid())) {
    log = current.logs.emplace_back(new thread_log{current.file});
    gpu::follow(*log);
  } else {
    log = current.idle_logs.back();
    current.idle_logs.pop_back();
  }
  if (auto const given = current.early_thread_names.extract(label.id)) {
    copy_text(label.name, given.mapped());
  }
  log->label() = label;
  return *log;
}

}  // namespace

std::vector<thread_log*> const& all_logs() { return current_recording().logs; }

thread_log& adopt_thread() {
  if (this_thread.is_forking) notice_fork();
  if (this_thread.log_generation == since_fork->generation) return *this_thread.log;
  live::thread_label label{static_cast<std::uint32_t>(syscall(SYS_gettid)), {}};
  prctl(PR_GET_NAME, label.name.data());
  measure_range_cost();
  thread_log& log = log_for(label);
  thread_log const* const before_fork = std::exchange(this_thread.log, &log);
  this_thread.log_generation = since_fork->generation;
  if (!this_thread.is_forking) this_thread.generation = this_thread.log_generation;
  pthread_setspecific(thread_end, &log);
  if (label.id == static_cast<std::uint32_t>(getpid())) since_fork->main_log = &log;
  log.announce_name(label.id, log.label().name.data());
  if (before_fork) log.inherit(*before_fork);
  return log;
}

void set_thread_name(thread_log& caller, std::uint32_t thread_id, std::string_view text) {
  constexpr std::size_t most_early_names = 4096;
  caller.announce_name(thread_id, text);
  cold_section const section;
  recording& current = current_recording();
  for (thread_log* log : current.logs) {
    if (log->label().id == thread_id) return copy_text(log->label().name, text);
  }
  auto& early = current.early_thread_names;
  if (early.size() == most_early_names) early.erase(early.begin());
  early[thread_id] = text;
}

}  // namespace x3d2::prof::recorder
