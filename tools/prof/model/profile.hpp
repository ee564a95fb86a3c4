// A profile in memory: what one run measured, or all the ranks of a job.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/diagnostic.hpp"
#include "model/memory_peaks.hpp"
#include "model/row_tree.hpp"
#include "model/samples.hpp"
#include "model/threads.hpp"
#include "model/work_by_thread.hpp"

namespace x3d2::prof {

/// The ranges that a thread was in when the profile ended, outermost first.
struct open_ranges {
  thread_id where;
  kind of = kind::push_pop;
  call_path path;
  std::vector<std::uint64_t> ages_ns;
  std::uint64_t repeats = 0;  ///< Further levels of a recursion too deep for the path.
};

/// The part of an open range that is profiled, on the run's clock.
struct open_interval {
  thread_id where;
  kind of;
  label id;
  std::uint64_t begin_ns, end_ns;
};

struct imbalance {
  bool surplus_pop = false;  ///< Otherwise a range that was open when its thread ended.
  thread_id where;
  call_path path;  ///< For a surplus pop, the last range closed before it.
  std::string domain;
  std::uint64_t count = 0;
};

struct ending {
  /// A report of Nsight Systems leaves it `unrecorded`, which is taken for a success.
  enum class way { running, exited, signalled, vanished, unrecorded };
  way how = way::running;
  int code = 0;  ///< The exit status or the signal.

  bool cut_short() const { return how != way::exited && how != way::unrecorded; }
  bool succeeded() const { return !cut_short() && code == 0; }
};

/// What the launcher says of a process.
struct placement {
  std::string job;
  std::optional<int> rank, world_size;
};

struct run_description : placement {
  std::string host;
  std::optional<std::int64_t> start_unix_ns;
  std::vector<std::string> command;
  std::map<std::string, std::string> user_notes;
  std::string filter, capture;
  bool switched_off = false;
  ending end;
  std::uint64_t duration_ns = 0;
  std::uint64_t cpu_ns =
      0;                   ///< Of the program and the children that it waited for. Zero if unknown.
  scheduling scheduled{};  ///< Of the recorded threads together. Zero if unknown.
  std::optional<std::uint64_t> window_ns;  ///< Set if a capture window was asked for.
  std::uint64_t range_cost_ns = 0;         ///< What recording one range takes at least, or zero.
  bool gpu = false;
  bool mpi = false;         ///< MPI calls were to be timed.
  bool incomplete = false;  ///< The recorder could not store all that happened.
  bool numbered = false;    ///< The rank is only the profile's place among those that were merged.

  std::uint64_t profiled_ns() const { return window_ns.value_or(duration_ns); }
};

/// One rank's part of a job. It has no histograms, courses or names, so that thousands fit.
struct rank_profile {
  struct figure {
    std::size_t row;  ///< In the job's tree.
    statistics measured;
  };

  run_description run;  ///< Always has a rank.
  std::vector<figure> figures;
  std::vector<diagnostic> notes;
  main_thread_time main_thread{};
};

void add_once(std::vector<diagnostic>& notes, diagnostic note);

/// Whatever is added here needs its rule in add_measurements(), in job.cpp.
struct profile {
  run_description run;
  row_tree tree;  ///< All threads, processes and ranks together.
  std::vector<open_ranges> open;
  std::vector<imbalance> imbalances;
  cpu_samples samples;
  gpu_use gpu;
  std::vector<memory_peak> memory;
  main_thread_time main_thread;
  thread_spreads threads;
  std::vector<thread_work> work_by_thread;
  std::vector<diagnostic> notes;
  std::vector<rank_profile> ranks;  ///< Empty unless this is a job.

  /// What shares are shares of: in a job, the time of all its ranks.
  std::uint64_t profiled_ns() const;

  void note(diagnostic added) { add_once(notes, std::move(added)); }

  /// Does nothing if the count is zero.
  void note_count(diagnostic::cause why, std::uint64_t count);

  /// Takes the figures that are of a whole process.
  void add_process(std::int64_t id, std::uint64_t peak_host_bytes, process_gpu const& on_gpu);
};

}  // namespace x3d2::prof
