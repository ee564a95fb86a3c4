// The layout of the live files. Any change here needs a new `version`.
//
// A live directory holds the run's description, one control file that the command writes, and one
// file for each process: a header, then records that are appended and never moved. A record refers
// only to earlier ones, so whatever a killed writer leaves behind can be read.
#pragma once

#include <array>
#include <cstdint>
#include <cstdio>

#include "common/buckets.hpp"
#include "common/clock.hpp"
#include "common/course.hpp"
#include "common/gpu_figures.hpp"
#include "common/measures.hpp"
#include "common/thread_time.hpp"

namespace x3d2::prof::live {

inline constexpr char const* directory_variable = "X3D2_PROF_LIVE";
inline constexpr char const* description_file = "run.json";
inline constexpr char const* control_file = "control";
inline constexpr char const* process_file_prefix = "process-";
inline constexpr char const* pid_namespace_path = "/proc/self/ns/pid";

/// Orders a store after the stores before it, for a reader in another thread or process.
template <class T>
void publish(T& field, T value) noexcept {
  __atomic_store_n(&field, value, __ATOMIC_RELEASE);
}

template <class T>
T observe(T const& field) noexcept {
  return __atomic_load_n(&field, __ATOMIC_ACQUIRE);
}

struct signature {
  std::array<char, 8> magic;
  std::uint32_t version;
};
inline constexpr signature current{{'x', '3', 'd', '2', 'l', 'i', 'v', 'e'}, 5};

using boot_id = std::array<char, 36>;

inline boot_id this_boot() noexcept {
  boot_id boot{};
  if (std::FILE* file = std::fopen("/proc/sys/kernel/random/boot_id", "re")) {
    if (std::fread(boot.data(), boot.size(), 1, file) != 1) boot = {};
    std::fclose(file);
  }
  return boot;
}

struct control {
  signature format;
  boot_id boot;
  run_clock clock;
  std::uint64_t start_ns;
  std::uint64_t pulse_ns, pulse_wall_ns;  ///< When the command last ran, on both clocks.
  std::uint32_t tracing;
  std::uint32_t ended;
  std::int32_t wait_status;
  std::int32_t recorder_errno;    ///< Set by a recorder that could not store something.
  std::uint32_t processes_begun;  ///< Raised by each recorder once its file has a header.
  std::uint32_t static_program;   ///< Set by a recorder that could not run in one.
  std::uint64_t range_cost_ns;    ///< Measured by the first recorder.
};

/// A record's offset in units of `alignment`. Zero is none.
using record_id = std::uint32_t;
inline constexpr std::size_t alignment = 64;  // No two threads write to one cache line.

enum fold : std::uint32_t {
  names = 1,
  depth = 2,
  paths = 4,
  open_ranges = 8,
  recursion = 16,
  categories = 32
};

/// What launchers tell a process of its rank and job.
inline constexpr std::array launcher_variables{"OMPI_COMM_WORLD_RANK",
                                               "OMPI_COMM_WORLD_SIZE",
                                               "PMI_RANK",
                                               "PMI_SIZE",
                                               "PMIX_RANK",
                                               "RANK",
                                               "WORLD_SIZE",
                                               "LOCAL_RANK",
                                               "SLURM_PROCID",
                                               "SLURM_NTASKS",
                                               "SLURM_STEP_NUM_TASKS",
                                               "SLURM_STEP_ID",
                                               "SLURM_JOB_ID",
                                               "ENVIRONMENT",
                                               "PBS_JOBID",
                                               "LSB_JOBID",
                                               "PMI_JOBID",
                                               "PMIX_NAMESPACE",
                                               "OMPI_MCA_ess_base_jobid",
                                               "TORCHELASTIC_RUN_ID",
                                               "OMPI_PARENT_PORT",
                                               "PMI_SPAWNED",
                                               "MV2_COMM_WORLD_RANK",
                                               "MV2_COMM_WORLD_SIZE",
                                               "FLUX_TASK_RANK",
                                               "FLUX_JOB_SIZE",
                                               "FLUX_JOB_ID",
                                               "PALS_RANKID",
                                               "PALS_APID"};

/// The oldest kernel that was launched and has not finished.
struct awaited_kernel {
  record_id kernel;  ///< A name, or none.
  record_id statistic;
  std::uint64_t launched_ns;
};

struct alignas(alignment) header {
  signature format;
  std::int32_t pid;
  std::uint64_t pid_namespace;  ///< The inode of `pid_namespace_path`.
  window profiled;
  std::uint64_t run_start_ns;
  std::uint64_t start_ns, exit_ns;
  std::uint64_t gone_ns;  ///< When the command saw that the process had ended.
  std::uint32_t folds;
  std::uint32_t used_gpu;
  std::uint32_t fold_batch;  ///< Only the command writes it.
  std::uint64_t used_bytes;
  std::uint64_t unlisted_faults, lost_trace_events;
  std::uint64_t unread_samples, deferred_events, unknown_extensions;
  std::uint64_t unread_attributes, cut_fields;
  std::uint64_t peak_host_bytes;  ///< The command writes it too, until the process ends.
  process_gpu gpu;
  awaited_kernel awaited;
  std::array<char, 400> gpu_problem;
  std::array<char, 200> filter, capture;
  std::array<char, 1024>
      launcher;  ///< A line NAME=value for each of `launcher_variables` that is set.
};

enum class type : std::uint32_t {
  padding = 1,
  name,
  site,
  statistic,
  histogram_row,
  thread,
  spans,
  fault,
  trace_ring,
  category_name,
  category_share,
  ended_threads,
  course,
  launch_share
};

struct record {
  type of;
  std::uint32_t bytes;
};

/// Followed by its text. A domain is a name without a domain.
struct name {
  static constexpr type tag = type::name;
  record head;
  record_id domain;
  std::uint32_t length;
};

struct site {
  static constexpr type tag = type::site;
  record head;
  record_id file;  ///< A name: of the source file or, with an `offset`, of the module.
  std::uint32_t line;
  std::uint64_t offset;  ///< Of a return address, as the module's own file counts addresses.
};

/// One call path of one thread.
struct statistic {
  static constexpr type tag = type::statistic;
  record head;
  record_id parent, name;
  kind of;
  record_id site;
  std::uint64_t count, total_ns, self_ns, min_ns, max_ns;
  std::uint64_t slice_last_ns;  ///< The end of the slice of its course that its latest call is in.
  std::uint64_t ends_ns;        ///< The sum of the times at which its calls ended, which wraps.
  __uint128_t squares;          ///< Not a double, whose rounding would raise a flag in the program.
  values payload;
  gpu_time gpu;
  unit_set units;
  record_id thread;
  std::uint32_t is_recursion;  ///< It began deeper in the stack than its namesake around it.
  pauses paused;
  std::uint64_t all_queued_ns;  ///< With inner ranges.
};

/// Followed by its text. A later one replaces an earlier.
struct category_name {
  static constexpr type tag = type::category_name;
  record head;
  record_id domain;
  std::uint32_t category, length;
};

/// The instances of one statistic that had one category.
struct category_share {
  static constexpr type tag = type::category_share;
  record head;
  record_id statistic;
  std::uint32_t category;
  std::uint64_t count, total_ns;
};

struct histogram_row {
  static constexpr type tag = type::histogram_row;
  record head;
  record_id statistic;
  std::uint32_t row;
  std::array<std::uint64_t, buckets::per_row> counts;
};

/// Of a statistic with calls in more than one slice. Those past `sum` are all in the latest.
struct course {
  static constexpr type tag = type::course;
  record head;
  record_id statistic;
  course_slice sum;  ///< Of the slices.
  /// Of ended threads: their calls, the shortest, and each one's calls times its own shortest.
  std::uint64_t ended_calls, ended_min_ns, ended_floor_ns;
  course_grid grid;
  std::array<course_slice, course_grid::capacity> slices;
};

enum class role : std::uint32_t {
  timed,
  inherited,  ///< Opened before a fork: the parent counts it.
  untimed     ///< Inside another range of the same row, which has its time. It is counted already.
};

struct frame {
  record_id statistic;
  role as;
  std::uint64_t begin_ns;
};

struct thread_label {
  std::uint32_t id;
  std::array<char, 60> name;
};

/// Reused by a later thread when its own has ended.
struct thread {
  static constexpr type tag = type::thread;
  record head;
  thread_label label;
  std::uint64_t last_event_ns;
  std::uint32_t depth;
  std::uint64_t repeats;  ///< Open pushes of a folded recursion that share the frame before them.
  std::array<frame, limits::depth + 1> frames;
  scheduling scheduled, of_ended_threads;
  pauses outside_ranges;
};

/// The work in one range of the threads that used a `thread` record before its present one.
struct ended_threads {
  static constexpr type tag = type::ended_threads;
  record head;
  record_id thread, name;
  work_shares shares;
  thread_label slowest;
};

/// A start/end range, open while `statistic` is set.
struct span {
  record_id statistic;
  std::uint32_t thread_id;
  std::uint64_t begin_ns;
};

struct spans {
  static constexpr type tag = type::spans;
  record head;
  std::array<span, 64> slots;
};

struct fault {
  static constexpr type tag = type::fault;
  enum class cause : std::uint32_t { unclosed, surplus_pop };
  record head;
  cause why;
  record_id statistic;  ///< The unclosed range, or the last one closed before the surplus pop.
  record_id domain;
  thread_label thread;
  std::uint64_t count;
};

/// The GPU work of one name that was launched in one statistic's range, and in none inside it.
struct launch_share {
  static constexpr type tag = type::launch_share;
  record head;
  record_id statistic, name;
  kind of;
  std::uint32_t other_threads;
  std::uint64_t count, total_ns;
};

struct trace_event {
  record_id statistic;  ///< None: the event gives thread `track` the name whose record is `detail`.
  std::uint32_t track;  ///< A thread id, or a stream for GPU work.
  std::uint32_t detail;  ///< The device for GPU work. Otherwise, the size of the event's fields.
  std::uint32_t has_value;
  std::uint64_t begin_ns, end_ns;
  double value;
  std::uint32_t category = 0, color = 0;

  /// Of an event with no statistic: `track` is a stream.
  bool names_stream() const noexcept { return has_value != 0; }
};

/// Followed by its name and its text. An event's fields fill the slots of the ring after its own.
struct trace_field {
  enum class type : std::uint32_t {
    text,
    unsigned_integer,
    signed_integer,
    float32,
    float64,
    cut  ///< No field: it says that some are shortened or missing.
  };
  static constexpr std::size_t longest_text = 4096, most_bytes = 16384;

  type of;
  std::uint16_t name_bytes, text_bytes;
  std::uint64_t bits;
};

constexpr std::size_t slots_for(std::size_t bytes) noexcept {
  return (bytes + sizeof(trace_event) - 1) / sizeof(trace_event);
}

/// One thread writes and the command reads.
struct trace_ring {
  static constexpr type tag = type::trace_ring;
  record head;
  std::uint64_t written;
  alignas(alignment) std::uint64_t read;
  alignas(alignment) std::array<trace_event, 32768> events;
};

}  // namespace x3d2::prof::live
