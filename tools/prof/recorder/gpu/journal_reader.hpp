// Turns the journals of all threads into one sequence of events for the ledger.
#pragma once

#include <unordered_map>
#include <vector>

#include "charging/ledger.hpp"
#include "recorder/gpu/journal.hpp"
#include "recorder/thread_log.hpp"

namespace x3d2::prof::recorder::gpu {

/// Every account of the recorder's ledger is one of these.
struct range_account : charging::account {
  node const* range;
};

inline node const* node_of(charging::account const* known) noexcept {
  return known ? static_cast<range_account const*>(known)->range : nullptr;
}

class journal_reader {
 public:
  /// Any thread may call this, with a cold_section. The rest needs the lock of join.cpp.
  void follow(thread_log& log);

  /// Returns the time before which the ledger now has every event.
  std::uint64_t read_into(charging::ledger& rules);

 private:
  struct source {
    thread_log const* log;
    journal* entries;
    std::uint64_t latest_ns = 0;
  };

  struct event {
    journal::entry entry;
    charging::ledger::thread thread;
  };

  charging::account* account_of(void const* range);
  void pass_on(event const& next, charging::ledger& rules);

  std::vector<source> followed_;  ///< Guarded by the cold_section.
  std::atomic<std::size_t> followed_count_{0};
  std::vector<source> sources_;
  std::vector<event> events_;
  std::unordered_map<node const*, range_account> accounts_;
  std::unordered_map<std::uint64_t, charging::step> started_;  ///< By the id of an open range.
};

}  // namespace x3d2::prof::recorder::gpu
