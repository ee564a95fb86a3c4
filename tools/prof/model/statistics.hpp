#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>

#include "common/gpu_figures.hpp"
#include "common/measures.hpp"
#include "common/thread_time.hpp"
#include "model/course.hpp"
#include "model/histogram.hpp"

namespace x3d2::prof {

struct category {
  std::uint32_t id = 0;
  std::string name;  ///< Empty if it was given none.

  bool operator<(category const& other) const {
    return std::tie(id, name) < std::tie(other.id, other.name);
  }
};

struct category_share {
  std::uint64_t count = 0, total_ns = 0;
};

/// The durations of a range's instances, or of a kernel's. A new figure needs its sum in add().
struct statistics {
  std::uint64_t count = 0;
  std::uint64_t open = 0;            ///< Of `count`, those timed only up to the end of the profile.
  std::uint64_t on_main_thread = 0;  ///< Of `count`. Zero in profiles of earlier releases.
  std::uint64_t total_ns = 0, self_ns = 0, min_ns = UINT64_MAX, max_ns = 0;
  std::uint64_t recursive_ns = 0;  ///< Of `total_ns`, what lies inside a range of the same name.
  pauses paused{};                 ///< Of `self_ns`.
  /// What `count` times `min_ns` grows by if each thread's calls take its own shortest.
  std::uint64_t slower_callers_ns = 0;
  std::uint64_t recursions = 0;  ///< Paths that began deeper in the stack than their namesake.
  double squares = 0;
  histogram durations;
  course over_time;
  values payload{};
  unit_set units{};
  gpu_time gpu{};
  std::map<category, category_share> categories;

  void add(statistics const& other);
  void add_call(std::uint64_t ns);
  void add_open(std::uint64_t ns);

  /// A range may have no instance in the window and still have GPU time.
  bool is_empty() const { return count == 0 && gpu.is_empty(); }

  std::uint64_t inclusive_ns() const { return total_ns - recursive_ns; }
  std::uint64_t least_ns() const { return std::min(min_ns, max_ns); }
  std::uint64_t floor_ns() const { return count * least_ns() + slower_callers_ns; }
  double mean_ns() const;
  double deviation_ns() const;
  double median_ns() const;
  double p99_ns() const;
};

inline double ratio(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace x3d2::prof
