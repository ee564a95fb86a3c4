#include "formats/diagnostic_text.hpp"

#include <algorithm>
#include <cstring>

#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "formats/profile_schema.hpp"

namespace x3d2::prof {
namespace {

std::string sentence_of(diagnostic const& note) {
  std::string const& subject = note.subject;
  auto const folded = [](std::string const& limit) {
    return "Ranges past the limit of " + limit + " are in (folded).";
  };
  auto const tally = [&](char const* what) {
    return formatted("{}: {}.", what, count_text(note.number));
  };
  auto const error = [&] { return std::strerror(static_cast<int>(note.number)); };
  auto const removed = [&](char const* effect) {
    return formatted(
        "{}, because the live folder {} was removed during the run. --live-dir keeps it somewhere "
        "else.",
        effect, subject);
  };
  switch (note.why) {
    case diagnostic::worded:
      break;
    case diagnostic::unknown_kind:
      return formatted("Rows of the kind '{}' are left out: a later x3d2-prof shows them.",
                       subject);
    case diagnostic::from_an_earlier_run:
      return "This is from an earlier run: a later one keeps its live files on another machine.";

    case diagnostic::folded_names:
      return folded(formatted("{} distinct names or {} MiB of them", count_text(limits::names),
                              limits::name_bytes >> 20));
    case diagnostic::folded_depth:
      return folded(count_text(limits::depth) + " levels");
    case diagnostic::folded_paths:
      return folded(count_text(limits::paths_per_thread) + " call paths in a thread");
    case diagnostic::folded_recursion:
      return "Ranges nest in themselves too deeply for a row at each level. The deeper ones are "
             "counted in the row of the same name around them, which has their time.";
    case diagnostic::folded_categories:
      return formatted("Categories past the limit of {} rows in a thread are left out.",
                       count_text(limits::category_rows));
    case diagnostic::folded_open_ranges:
      return folded(counted(limits::open_start_end_ranges, "open start/end range"));
    case diagnostic::unlisted_faults:
      return tally("Unclosed ranges and surplus pops beyond those listed");
    case diagnostic::unlisted_faults_of_ended_processes:
      return formatted(
          "Of the unclosed ranges and surplus pops of processes that ended, only the first {} are "
          "listed.",
          count_text(limits::faults));
    case diagnostic::lost_trace_events:
      return tally("Events left out of the timeline because x3d2-prof stalled");
    case diagnostic::unread_samples:
      return tally("Counter samples that had no value, or one that is not a number");
    case diagnostic::deferred_events:
      return tally("Submissions of past events (nvtxEventSubmit), which are not read");
    case diagnostic::unknown_extensions:
      return tally("Libraries whose counters or payloads are of an unknown version");
    case diagnostic::unread_attributes:
      return tally("Payloads whose name, category or colour could not be read");
    case diagnostic::cut_fields:
      return tally("Payloads whose fields were too long for the timeline, or not readable");

    case diagnostic::unopened_windows:
      return tally("Processes left out because their own window never opened");
    case diagnostic::outliving_processes:
      return tally("Processes that outlived the program, recorded only so far");
    case diagnostic::live_files_full:
      return formatted("{}, because the live files could not grow: {}.", schema::incomplete_note,
                       error());
    case diagnostic::live_folder_removed:
      return removed(schema::incomplete_note);
    case diagnostic::live_folder_removed_late:
      return removed("Processes that began late may be missing");
    case diagnostic::static_program:
      return "A statically linked program cannot be recorded; link it dynamically.";

    case diagnostic::mpi_bypassed:
      return "A process loaded an MPI, but no call to it came through the wrappers. Calls that a "
             "program finds with dlopen and dlsym bypass them, and are not timed.";
    case diagnostic::mpi_large_counts:
      return "The program uses large-count calls, such as MPI_Send_c. They are not timed, so "
             "waiting in them counts as work.";
    case diagnostic::spawned_processes:
      return "Processes that MPI_Comm_spawn started are in no rank. They count in the sum only "
             "where x3d2-prof comes before the launcher.";

    case diagnostic::no_gpu_times:
      return formatted("No GPU times: {}.", subject);
    case diagnostic::other_cuda_tool:
      return formatted("No GPU times: {} has taken CUPTI.", subject);
    case diagnostic::gpu_unfinished:
      return tally("GPU operations left out because they had not finished at exit");
    case diagnostic::gpu_unmatched:
      return tally("GPU operations in no range because their launch was not seen");
    case diagnostic::gpu_unreported:
      return formatted(
          "CUPTI never reported {}, as happens once another tool, such as torch.profiler, has "
          "taken CUPTI. No range has GPU idle time from then on.",
          counted(note.number, "kernel"));
    case diagnostic::gpu_dropped:
      return tally("GPU operations that CUPTI dropped");
    case diagnostic::gpu_unjudged:
      return tally(
          "CUDA calls around which GPU waits and idle time are missing, because a million events "
          "came before their records");
    case diagnostic::gpu_exit_missed:
      return "The program did not reach its exit handlers, so its latest GPU work may be missing.";
    case diagnostic::awaited_kernel:
      return formatted("The GPU had not finished the kernel {}, launched {}{} before.",
                       abridged_name(kernel_name(subject)),
                       note.range.empty() ? "" : "in " + path_text(note.range) + ' ',
                       duration_text(note.number));

    case diagnostic::unplaced_samples:
      return "Samples past the limit on distinct addresses keep their range, but have no function.";
    case diagnostic::changed_module:
      return formatted(
          "The samples in {} have no functions, because that file has changed or gone since it "
          "ran.",
          subject);
    case diagnostic::folded_samples:
      return "Samples past the limit on sampled call paths are under (folded).";
    case diagnostic::no_sampler:
      return "No samples: the program did not load the sampler. It is linked statically or is "
             "setuid, or it runs on another machine.";
    case diagnostic::sampling_signal_taken:
      return formatted(
          "No samples from {}{} once it used SIGURG itself: the sampler needs that signal, and "
          "leaves it to the program.",
          subject,
          note.number == 1 ? "" : formatted(" (and {} more)", count_text(note.number - 1)));
    case diagnostic::no_sampling_timer:
      return formatted(
          "No samples from threads that could get no timer: {}. `ulimit -i` limits their number.",
          error());
    case diagnostic::samples_may_interrupt:
      return "On this kernel, a sample can now and then interrupt a system call such as poll. "
             "Linux "
             "5.10 on x86-64 and 5.16 on AArch64 prevent that.";
    case diagnostic::compressed_debug_info:
      return formatted(
          "{} has no source lines, because this libdw cannot decompress its debug information. "
          "For zstd that takes elfutils 0.189; or link with --compress-debug-sections=zlib.",
          subject);
    case diagnostic::unsampled_time:
      return formatted(
          "{} of CPU time, {} of the run's, was not sampled. Threads that live for less than a "
          "few periods are missed, as are those whose signals are held back, as by "
          "ThreadSanitizer.",
          duration_text(note.number), subject);
    case diagnostic::samples_not_unwound:
      return formatted(
          "{} of the samples have no callers and no thread: they came faster than x3d2-prof could "
          "unwind them, or past the limit on distinct stacks.",
          count_text(note.number));
    case diagnostic::no_symbol_reader:
      return "Samples have no functions or lines, because x3d2-prof was built without libdw. "
             "Install "
             "libdw-dev (Debian, Ubuntu) or elfutils-devel (Red Hat), and build it again.";

    case diagnostic::report_has_errors:
      return formatted(
          "{}, because Nsight Systems failed to process some of its events. So there is no finding "
          "about the GPU.",
          schema::incomplete_note);
    case diagnostic::report_folded_paths:
      return folded(count_text(note.number) + " call paths in a process");
    case diagnostic::report_folded_depth:
      return formatted("Ranges deeper than {} levels are shown at that level.", note.number);
    case diagnostic::untraced_graph_nodes:
      return "Each CUDA graph counts as one piece of work. `nsys profile --cuda-graph-trace=node` "
             "records its kernels.";
  }
  return subject;
}

}  // namespace

std::vector<std::string> sentences_of(std::vector<diagnostic> const& notes) {
  std::vector<std::string> sentences;
  for (diagnostic const& each : notes) {
    std::string text = sentence_of(each);
    if (std::count(sentences.begin(), sentences.end(), text) == 0) {
      sentences.push_back(std::move(text));
    }
  }
  return sentences;
}

}  // namespace x3d2::prof
