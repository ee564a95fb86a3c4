// What is measured of the GPU. A figure is a member and its line in the table below it: the live
// files, sums, stored profiles and the CSV all follow from that.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace x3d2::prof {

template <class Owner>
struct figure {
  enum rule { sum, most };

  std::uint64_t Owner::*member;
  char const* key;
  char const* column = nullptr;  ///< In the CSV, whose columns keep this order.
  rule combined = sum;
  bool stored_if_zero = false;

  void add(Owner& to, Owner const& other) const noexcept {
    to.*member = combined == sum ? to.*member + other.*member : std::max(to.*member, other.*member);
  }
};

/// A range's dealings with the GPU.
struct gpu_time {
  // These include inner ranges.
  std::uint64_t kernel_ns = 0, copy_ns = 0, memset_ns = 0;  ///< Of the work launched inside.
  std::uint64_t wait_ns = 0;           ///< What the host spent blocked on the GPU.
  std::uint64_t other_threads_ns = 0;  ///< Work that threads with no range launched meanwhile.
  std::uint64_t graph_ns = 0;
  std::uint64_t idle_ns = 0;
  std::uint64_t peak_bytes = 0;
  std::uint64_t launches = 0;  ///< Of kernels and graphs, by those other threads too.

  // What holds the GPU up again and again, outside inner ranges: see charging/recurrence.hpp.
  std::uint64_t host_work_ns = 0;         ///< Idle, in long gaps, with the host outside CUDA.
  std::uint64_t between_launches_ns = 0;  ///< The same in short gaps.
  std::uint64_t launching_ns = 0;         ///< Idle during launches.
  std::uint64_t allocating_ns = 0;        ///< Idle during allocations and their release.
  std::uint64_t other_idle_ns = 0;
  std::uint64_t pageable_ns = 0;  ///< In copies of pageable memory, with no other work running.

  std::uint64_t total_ns() const noexcept { return kernel_ns + copy_ns + memset_ns + graph_ns; }
  bool is_empty() const noexcept;
  void add(gpu_time const& other) noexcept;
};

using gpu_figure = figure<gpu_time>;
inline constexpr std::array gpu_figures{
    gpu_figure{&gpu_time::kernel_ns, "kernel_ns", "GPU Kernel Time (ns)", gpu_figure::sum, true},
    gpu_figure{&gpu_time::copy_ns, "copy_ns", "GPU Copy Time (ns)", gpu_figure::sum, true},
    gpu_figure{&gpu_time::memset_ns, "memset_ns", "GPU Memset Time (ns)", gpu_figure::sum, true},
    gpu_figure{&gpu_time::wait_ns, "wait_ns", "GPU Wait Time (ns)"},
    gpu_figure{&gpu_time::other_threads_ns, "other_threads_ns", "Other Threads GPU Time (ns)"},
    gpu_figure{&gpu_time::idle_ns, "idle_ns", "GPU Idle Time (ns)"},
    gpu_figure{&gpu_time::peak_bytes, "peak_bytes", "GPU Peak Memory (bytes)", gpu_figure::most},
    gpu_figure{&gpu_time::graph_ns, "graph_ns", "GPU Graph Time (ns)"},
    gpu_figure{&gpu_time::launches, "launches"},
    gpu_figure{&gpu_time::host_work_ns, "host_work_ns"},
    gpu_figure{&gpu_time::between_launches_ns, "between_launches_ns"},
    gpu_figure{&gpu_time::launching_ns, "launching_ns"},
    gpu_figure{&gpu_time::allocating_ns, "allocating_ns"},
    gpu_figure{&gpu_time::other_idle_ns, "other_idle_ns"},
    gpu_figure{&gpu_time::pageable_ns, "pageable_ns"},
};
static_assert(sizeof(gpu_time) == gpu_figures.size() * sizeof(std::uint64_t));

inline bool gpu_time::is_empty() const noexcept {
  return std::all_of(gpu_figures.begin(), gpu_figures.end(),
                     [&](gpu_figure const& each) { return this->*each.member == 0; });
}

inline void gpu_time::add(gpu_time const& other) noexcept {
  for (gpu_figure const& each : gpu_figures) each.add(*this, other);
}

/// Over the GPUs of each process.
struct gpu_use {
  std::uint64_t busy_ns = 0;
  std::uint64_t idle_ns = 0;            ///< Between the first work and the last.
  std::uint64_t outside_ranges_ns = 0;  ///< Of the work's own times, which may overlap.
  gpu_time no_range{};                  ///< What would be a range's, had one been open.

  void add(gpu_use const& other) noexcept;
};

using use_figure = figure<gpu_use>;
inline constexpr std::array use_figures{
    use_figure{&gpu_use::busy_ns, "busy_ns", nullptr, use_figure::sum, true},
    use_figure{&gpu_use::idle_ns, "idle_ns", nullptr, use_figure::sum, true},
    use_figure{&gpu_use::outside_ranges_ns, "outside_ranges_ns", nullptr, use_figure::sum, true},
};

inline void gpu_use::add(gpu_use const& other) noexcept {
  for (use_figure const& each : use_figures) each.add(*this, other);
  no_range.add(other.no_range);
}

/// What one process's GPU figures lack.
struct gpu_losses {
  std::uint64_t unfinished, unmatched, unreported, dropped;  ///< Operations.
  std::uint64_t unjudged;  ///< Launches whose work was still unknown when it was needed.
};

struct process_gpu {
  gpu_use use;
  gpu_losses lost;
  std::uint64_t peak_bytes;
};

}  // namespace x3d2::prof
