// Builds one process's tree from the beginnings and ends of its ranges, as the recorder does: a
// thread has one stack for all domains, and a range may leave it from the middle.
#pragma once

#include <deque>
#include <map>
#include <tuple>

#include "model/profile.hpp"
#include "nsight/events.hpp"

namespace x3d2::prof::nsight {

/// One call path of one thread.
struct thread_path : charging::account {
  std::size_t row = 0;
  std::uint32_t thread = 0;
  std::uint64_t count = 0, self_ns = 0;
  gpu_time gpu{};
};

class call_paths {
 public:
  call_paths(process_events const& process, name_table const& names, profile& into)
      : process_{process}, names_{names}, into_{into} {}

  /// Threads are numbered from zero.
  std::uint32_t number_of(std::uint32_t thread_id);

  /// These take ranges, MPI calls and marks, in the order of their times.
  thread_path& begin(span const& range);
  void end(span const& range);

  /// Null if the thread has no push/pop range open.
  thread_path* innermost(std::uint32_t thread) const;

  /// Adds what is known of each thread to the profile.
  void finish();

 private:
  struct frame {
    span const* range;
    thread_path* own;
    thread_path* context;  ///< The parent of inner ranges. Not `own` once an outer one has closed.
  };

  struct thread_state {
    thread_id where;
    std::vector<frame> stack{};
    std::uint64_t last_event_ns = 0;
    bool is_listed_as_open = false;
  };

  label label_of(span const& range) const;
  thread_path& child(thread_path* parent, span const& range, std::uint32_t thread);
  void count(span const& range, row_tree::row& row, thread_id const& where);
  void list_as_open(thread_state& thread, std::uint64_t end_ns);
  thread_work work_of(thread_state const& thread, std::vector<thread_path const*> const& own);
  static void charge_self_time(thread_state& thread, std::uint64_t ns);

  using key =
      std::tuple<thread_path const*, std::uint32_t, span::type, std::uint32_t, std::uint32_t>;

  process_events const& process_;
  name_table const& names_;
  profile& into_;
  std::map<std::uint32_t, std::uint32_t> numbers_;
  std::deque<thread_state> threads_;
  std::map<key, thread_path> paths_;
  std::size_t spans_listed_ = 0;
};

}  // namespace x3d2::prof::nsight
