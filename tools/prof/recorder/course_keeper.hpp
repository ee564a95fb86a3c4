// Keeps the course of each of one thread's ranges.
//
// A call costs only a comparison with the end of the present slice. What the range's statistic has
// gained moves into its course when a call ends past that, a few hundred times in a whole run.
#pragma once

#include "recorder/call_tree.hpp"

namespace x3d2::prof::recorder {

inline bool is_in_present_slice(node const& row, std::uint64_t end_ns) noexcept {
  return end_ns <= row.statistic.data->slice_last_ns;
}

class course_keeper {
 public:
  explicit course_keeper(live_writer& file) : file_{file} {}

  /// For a call of `ns` that ended past the present slice, and is in the statistic already.
  void start_slice(node& row, std::uint64_t end_ns, std::uint64_t ns);

  /// Sets the ending thread's shortest call aside, so that the next thread's is its own.
  static void end_thread(node const& row) noexcept;

 private:
  live_writer& file_;
};

}  // namespace x3d2::prof::recorder
