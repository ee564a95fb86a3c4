// The live file that a run's processes count their CPU samples into.
#pragma once

#include <optional>

#include "live/stack_collector.hpp"
#include "model/profile.hpp"
#include "system/mapped_file.hpp"

namespace x3d2::prof {

/// Its presence is what has a preloaded recorder take samples.
void create_sample_file(fs::path const& live_directory);

/// Once opened, it stays readable even if the live folder is removed.
class sample_file {
 public:
  explicit sample_file(fs::path const& live_directory,
                       mapped_file::access wanted = mapped_file::access::read);

  /// Unwinds and counts the stacks that have come since the last call. It is for the one command
  /// that has the file open for writing.
  void collect_stacks();

  /// Does so if slots may run out, or a second after the last time. Unwinding takes a core from
  /// the program, and least so in few batches. Returns whether to call it again at once.
  bool collect_stacks_if_due(std::uint64_t now_ns);

  /// Adds the samples, if the run takes any, with their functions and lines, and notes any losses.
  void read(profile& into) const;

 private:
  sampling::file_with_stacks* with_stacks() const;
  stack_collector* collector();

  std::optional<mapped_file> mapped_;
  std::optional<stack_collector> collector_;
  std::optional<std::uint64_t> last_collection_ns_;
};

}  // namespace x3d2::prof
