// Where the host was while the GPU had nothing to run, and what it was doing there.
//
// Which thread answers for a gap shows only when work ends it. Until then each thread keeps a sum
// for each range, so a gap of any length takes the same memory.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "charging/events.hpp"

namespace x3d2::prof::charging {

/// The open ranges of a thread.
class open_ranges {
 public:
  account* innermost = nullptr;

  void start(account& range);
  void end(account& range);

  /// With `main`'s innermost range if it has none of its own.
  place here(open_ranges const* main = nullptr) const;

 private:
  std::vector<std::pair<account*, std::size_t>> started_;  ///< Each with how often it is open.
  mutable std::shared_ptr<std::vector<account*> const> shared_;
};

/// Takes events in the order of their times.
class idleness {
 public:
  /// Shorter gaps may be the mere cost of launching, even from Python.
  static constexpr std::uint64_t long_gap_ns = 1'000'000;

  struct activity {
    open_ranges ranges;
    std::optional<purpose> call;  ///< Nothing outside CUDA.
  };

  explicit idleness(gpu_time& no_range) : no_range_{nullptr, &no_range} {}

  /// What a thread does from this time on is for the caller to set.
  activity& change(std::size_t thread, std::uint64_t ns);

  template <class Visitor>
  void visit_threads(Visitor visit) const {
    for (thread_state const& each : threads_) visit(each.now);
  }

  void set_main_thread(std::size_t thread);

  /// At the beginning of a call that has work.
  void add_launch(known_call const& call);

  /// At its beginning. `launch` is null if it is unknown.
  void add_work(work const& ran, known_call const* launch, bool is_profiled);

  /// The present gap is not charged, since the GPU may have had work in it.
  void doubt() noexcept { doubted_gap_ = gap_; }

  /// The present gap is one of those that happen once.
  void excuse() noexcept { excused_gap_ = gap_; }

  /// Null is no range.
  void add_cost(account* range, std::uint64_t gpu_time::*cost, std::uint64_t ns);

  /// Gives each range the recurring part of its costs.
  void publish_costs() const;

 private:
  struct share {
    std::uint64_t idle_ns = 0;
    std::uint64_t host_ns = 0, launching_ns = 0, allocating_ns = 0, other_ns = 0;
  };

  struct thread_state {
    activity now;
    bool launches = false;
    std::uint64_t since_ns = 0, gap = 0;
    std::map<account*, share> shares;  ///< Of `gap`.
  };

  struct launch_span {
    std::uint64_t due_ns, end_ns;
  };

  thread_state& state_of(std::size_t thread);
  thread_state& launcher(std::size_t thread, std::uint64_t ns);
  void account_for(thread_state& thread, std::uint64_t until_ns);
  void charge_gap(thread_state& thread, std::uint64_t end_ns, bool has_cause);

  std::deque<thread_state> threads_;
  std::vector<thread_state*> launchers_;
  thread_state* main_ = nullptr;
  std::deque<launch_span> unfinished_;
  std::uint64_t busy_until_ns_ = 0;
  bool has_begun_ = false;
  std::uint64_t gap_ = 1, doubted_gap_ = 0, excused_gap_ = 0;
  progress progress_;
  account no_range_;
  std::vector<account*> with_costs_;
};

}  // namespace x3d2::prof::charging
