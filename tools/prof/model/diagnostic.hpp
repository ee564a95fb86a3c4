// What a profile lacks, and why. formats/diagnostic_text.cpp has the sentence for each cause.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/row_tree.hpp"

namespace x3d2::prof {

struct diagnostic {
  enum cause {
    worded,  ///< Read from a stored profile, which has only the sentence.
    unknown_kind,
    from_an_earlier_run,

    folded_names,
    folded_depth,
    folded_paths,
    folded_recursion,
    folded_categories,
    folded_open_ranges,
    unlisted_faults,
    unlisted_faults_of_ended_processes,
    lost_trace_events,
    unread_samples,
    deferred_events,
    unknown_extensions,
    unread_attributes,
    cut_fields,

    unopened_windows,
    outliving_processes,
    live_files_full,
    live_folder_removed,
    live_folder_removed_late,
    static_program,

    mpi_bypassed,
    mpi_large_counts,
    spawned_processes,

    no_gpu_times,
    other_cuda_tool,
    gpu_unfinished,
    gpu_unmatched,
    gpu_unreported,
    gpu_dropped,
    gpu_unjudged,
    gpu_exit_missed,
    awaited_kernel,

    unplaced_samples,
    changed_module,
    folded_samples,
    no_sampler,
    sampling_signal_taken,
    no_sampling_timer,
    samples_may_interrupt,
    no_symbol_reader,
    compressed_debug_info,
    unsampled_time,
    samples_not_unwound,

    report_has_errors,
    report_folded_paths,
    report_folded_depth,
    untraced_graph_nodes,
  };

  cause why;
  std::uint64_t number = 0;  ///< A count, a time or an errno.
  std::string subject{};     ///< A name or a path.
  call_path range{};

  bool operator==(diagnostic const& other) const {
    return why == other.why && number == other.number && subject == other.subject &&
           range == other.range;
  }
};

}  // namespace x3d2::prof
