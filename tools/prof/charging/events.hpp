// The plain events that the rules take. Nothing in this folder knows of CUPTI or SQLite, and it
// counts in integers, since the recorder runs it inside the user's program.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "charging/recurrence.hpp"
#include "common/gpu_figures.hpp"
#include "common/measures.hpp"

namespace x3d2::prof::charging {

inline constexpr std::uint64_t never = window::never;

/// One call path of one thread. A source may derive from it, and keeps it for the whole run.
struct account {
  account* parent;
  gpu_time* figures;
  bool is_window = false;  ///< The capture window's own range, in which all is.

  // The rules keep the rest.
  std::uint64_t calls = 0;
  std::vector<std::pair<std::uint64_t gpu_time::*, recurrence>> costs{};
};

/// What a CUDA call is for. It tells causes of idleness apart, and never whether a call waits.
enum class purpose : std::uint8_t {
  other,
  polls,
  loads_code,
  // Each of the rest may be followed by a record.
  launches,
  copies,
  allocates,
  frees,
  uses_pool
};

/// By the name of a function of the runtime or the driver, so that newer ones are covered too.
purpose purpose_of(std::string_view function) noexcept;

/// For the launch of a graph whose id cannot be had.
inline constexpr std::uint32_t unknown_graph = UINT32_MAX;

struct cuda_call {
  std::uint32_t id = 0;        ///< Shared with the records of its work.
  std::uint32_t function = 0;  ///< Any number that tells functions apart.
  std::uint32_t graph = 0;     ///< The one that it launches.
  purpose does = purpose::other;
  void const* kernel = nullptr;  ///< The source's name for it, if the record of one is due.
};

enum class outcome : std::uint8_t { done, not_ready, failed };

/// For a direction as CUPTI and Nsight Systems number it.
char const* copy_name(std::uint64_t direction) noexcept;
constexpr bool is_between_host_and_device(std::uint64_t direction) noexcept {
  return direction >= 1 && direction <= 4;
}

struct work {
  std::uint32_t id = 0;  ///< Of its call. Work in a graph's conditional node has only `graph`.
  kind of = kind::kernel;
  std::uint64_t begin_ns = 0, end_ns = 0;  ///< Zero if it had not finished at exit.
  std::uint32_t device = 0, graph = 0;
  std::uint64_t pageable_bytes = 0;
};

struct memory_change {
  std::uint32_t id;
  std::uint64_t ns, address, bytes;
  bool is_release;
};

/// The ranges around a CUDA call.
struct place {
  account* range = nullptr;     ///< The innermost push/pop range.
  bool of_main_thread = false;  ///< The thread had none open, and `range` is the main thread's.
  std::shared_ptr<std::vector<account*> const> started{};  ///< The thread's start/end ranges.

  /// Calls `visit(range, other_threads)` for the innermost range and for each start/end range.
  template <class Visitor>
  void visit_innermost(Visitor visit) const {
    if (range) visit(*range, of_main_thread);
    if (!started) return;
    for (account* each : *started) visit(*each, false);
  }

  /// The one range that answers for a cost, or null. Start/end ranges do not nest, so the latest.
  account* answerable() const noexcept {
    if (range && !of_main_thread) return range;
    if (started) {
      for (auto each = started->rbegin(); each != started->rend(); ++each) {
        if (!(*each)->is_window) return *each;
      }
    }
    return range;
  }
};

/// A call, with all that has been learnt of it. A run of polls is one call.
struct known_call : cuda_call {
  std::size_t thread = 0;
  place where;
  std::uint64_t begin_ns = 0, end_ns = never;
  std::uint64_t polls = 0;
  outcome result = outcome::done;
  bool has_record = false, is_unfinished = false, copies_pageable = false;

  /// Its own work. All are zero if it has none.
  std::uint64_t work_begin_ns = 0, first_end_ns = 0, last_end_ns = 0;
};

}  // namespace x3d2::prof::charging
