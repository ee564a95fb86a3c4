// Follows the processes of the command's own run.
//
// It notes when each ends, since one that is killed cannot say so itself. It folds those that have
// ended into a sum, so that disk and memory grow only with the living. And it keeps each file
// mapped, so that removing the live folder loses as little as can be.
#pragma once

#include <map>
#include <set>

#include "formats/timeline.hpp"
#include "live/live_directory.hpp"
#include "live/process_sum.hpp"
#include "live/sample_file.hpp"
#include "live/trace_reader.hpp"

namespace x3d2::prof {

class process_watch {
 public:
  /// `trace` is null unless a timeline is wanted.
  process_watch(live_directory const& live, profile description, timeline* trace);

  /// Leaves the file system alone unless a process came or went: it may be a whole cluster's.
  /// Returns whether there were events for the timeline.
  bool poll() noexcept;

  /// Once the run's end is recorded. It also gives the timeline its last events.
  profile finish(std::uint64_t cpu_ns);

  /// How many processes were still running at finish().
  std::size_t outliving() const { return outliving_; }

 private:
  struct process {
    explicit process(fs::path const& path) : file{path, mapped_file::access::write} {}
    live_file file;
    trace_reader events;
    bool can_be_folded = false;
  };

  void find_new_processes();
  void note_ends();
  void read_memory_peaks();
  bool drain_events();
  void fold_ended();
  void store_sum();
  void note_removal(profile& result) const;

  live_directory const& live_;
  timeline* trace_;
  sample_file samples_;
  std::map<fs::path, process> processes_;
  std::uint32_t processes_listed_ = 0, processes_found_ = 0;
  std::uint64_t last_search_ns_ = 0, last_memory_reading_ns_ = 0;
  std::size_t outliving_ = 0;

  process_sum sum_;
  std::uint32_t batch_ = 0;
  std::size_t stored_bytes_ = 0, stored_windows_ = 0;
  std::set<fs::path> obsolete_;  ///< Files to remove once a newer sum is stored.
  std::string failure_;
};

}  // namespace x3d2::prof
