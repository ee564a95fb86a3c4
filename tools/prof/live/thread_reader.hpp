// Tells the threads of one process apart, for what a profile keeps of them.
#pragma once

#include <map>
#include <vector>

#include "live/live_file.hpp"
#include "model/profile.hpp"

namespace x3d2::prof {

class thread_reader {
 public:
  explicit thread_reader(live_file& file) : file_{file} {}

  /// Adds to what was measured at `row` of the tree, by the threads that used the record `thread`.
  void add(live::record_id thread, std::size_t row, statistics const& measured,
           std::uint64_t ends_ns);
  void add(live::ended_threads const& ended) { logs_[ended.thread].ended.push_back(ended); }

  /// `into` has the tree of this process alone, which lasted until `end_ns`.
  void finish(profile& into, std::uint64_t end_ns) const;

 private:
  /// Of the thread that uses a record now, and of all that did before it.
  struct log {
    std::vector<rank_profile::figure> figures;
    std::map<std::size_t, std::uint64_t> ends_ns;
    std::vector<live::ended_threads> ended;
  };

  main_thread_time time_of_main(log const& own, live::thread const& thread, row_tree const& tree,
                                std::uint64_t end_ns) const;

  live_file& file_;
  std::map<live::record_id, log> logs_;
};

thread_id thread_of(live_file const& file, live::thread_label const& thread);

}  // namespace x3d2::prof
