// Charges one process's GPU work, waiting, idleness and memory to its ranges. Any source may feed
// it.
//
// The host's events come in the order of their times. The GPU's records come after their calls, but
// late and in any order: a graph launch has many, and a launch during stream capture has none. Work
// is charged at once. All else waits until every launch before it has had its records.
#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "charging/busy_time.hpp"
#include "charging/replay.hpp"

namespace x3d2::prof::charging {

/// A launch that has had no record is remembered for this many later ones.
inline constexpr std::size_t remembered_launches = 250'000;

/// So many of the host's events wait for the GPU's records, at most.
inline constexpr std::size_t waiting_steps = 1'000'000;

class ledger {
 public:
  /// Threads are numbered from zero.
  using thread = std::uint32_t;

  explicit ledger(process_gpu& totals) : totals_{totals} {}
  ledger(ledger const&) = delete;

  /// It may close later, but not before the latest event.
  window profiled{0, never};

  void set_main_thread(thread main);

  /// A push, a pop, a start or an end of a range, or the end of a thread. The end of a range goes
  /// to the thread that started it.
  void add(step const& next);

  void begin_call(thread caller, std::uint64_t ns, cuda_call const& called);
  void end_call(thread caller, std::uint64_t ns, outcome result = outcome::done);

  bool knows_call(std::uint32_t id) const { return id != 0 && by_id_.count(id) != 0; }

  /// Returns where it was launched, or nothing if it does not belong in the profile.
  std::optional<place> add(work const& ran);
  void add(memory_change const& change);

  /// Records have been lost, so no gap can be trusted any more.
  void add_dropped(std::uint64_t records);

  /// How far the records have come.
  struct collection {
    std::uint64_t finished_ns = 0;  ///< All that had finished by then has been added.
    std::uint64_t launched_ns = 0;  ///< So has the work of every call that had returned by then.
  };
  collection collected;

  /// Charges what can be. Every event of the host before this time has been added.
  void settle(std::uint64_t ns);

  /// Charges all the rest, at the end of the process.
  void finish();

  /// Brings the recurring costs up to date, which takes time for each range.
  void publish_costs() const { replay_.idle.publish_costs(); }

  /// The oldest kernel whose record has not come. Null also if records go missing.
  known_call const* oldest_awaited() const;

 private:
  struct thread_state {
    open_ranges ranges;
    call_pointer call;  ///< The latest, unless a range has begun or ended since.
    std::uint64_t latest_recorded_ns = 0;
  };

  struct device {
    busy_time busy;
    std::uint64_t first_ns = never, last_ns = 0, busy_ns = 0;
  };

  thread_state& state_of(thread which);
  call_pointer origin_of(work const& ran) const;
  void mark_recorded(known_call& call);
  void charge(work const& ran, place const& where, bool is_new_launch);
  bool awaits_records(known_call const& call) const;
  void replay_one();
  void forget_later(call_pointer const& call);

  process_gpu& totals_;
  replay replay_{totals_, profiled};
  std::vector<thread_state> threads_;
  std::optional<thread> main_;
  std::map<std::uint32_t, device> devices_;

  std::deque<step> steps_;
  std::deque<call_pointer> calls_;     ///< One for each step that is a call.
  std::deque<call_pointer> unjudged_;  ///< Replayed before their records came.
  bool has_lost_work_ = false;

  std::unordered_map<std::uint32_t, call_pointer> by_id_;
  std::deque<call_pointer> recorded_, unrecorded_, graph_launches_;  ///< In the order of age.
};

}  // namespace x3d2::prof::charging
