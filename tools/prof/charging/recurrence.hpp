// How much of a range's cost recurs, as opposed to start-up, a compilation or a hiccup.
//
// The rounds of a loop are the calls of the outermost range that is called more than once. The few
// costliest rounds count as usual ones. A loop with no such range is cut into stretches of equally
// many kernels, and all count as one of the cheaper. A cost that does not last while the GPU does
// a tenth of its kernels is none at all.
#pragma once

#include <array>
#include <cstdint>

namespace x3d2::prof::charging {

struct account;

/// How far the GPU has got.
struct progress {
  std::uint64_t kernels = 0, kernel_ns = 0;
};

class recurrence {
 public:
  void add(account const& of, std::uint64_t ns, progress now) noexcept;
  std::uint64_t recurring_ns(account const& of, progress now) const noexcept;

 private:
  void follow(account const& of, progress now) noexcept;
  void end_round() noexcept;

  std::uint64_t times_ = 0, total_ns_ = 0;
  progress first_, last_;

  account const* loop_ = nullptr;
  std::uint64_t round_ = 0, round_ns_ = 0, rounds_ = 0;
  std::array<std::uint64_t, 3> costliest_ns_{};

  unsigned stretch_log2_ = 0;
  std::array<std::uint64_t, 16> stretches_ns_{};
};

}  // namespace x3d2::prof::charging
