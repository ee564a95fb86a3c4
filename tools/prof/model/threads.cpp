#include "model/threads.hpp"

#include "common/clock.hpp"

namespace x3d2::prof {

void main_thread_time::add(main_thread_time const& other) {
  outside_mpi_ns += other.outside_mpi_ns;
  outside_ranges_ns += other.outside_ranges_ns;
  queued_ns += other.queued_ns;
  probes += other.probes;
  probe_ns += other.probe_ns;
  paused.add(other.paused);
}

double thread_spread::usual_computing_ns() const {
  std::uint64_t const others_ns = elapsed(shares.most.computing_ns, shares.all.computing_ns);
  if (shares.threads <= 2) return static_cast<double>(others_ns);
  return ratio(elapsed(shares.least_computing_ns, others_ns), shares.threads - 2);
}

double thread_spread::excess_ns() const {
  return static_cast<double>(shares.most.computing_ns) - usual_computing_ns();
}

void keep_most_uneven(thread_spreads& into, thread_spreads const& other) {
  for (auto const& [range, spread] : other) {
    thread_spread& kept = into.try_emplace(range, spread).first->second;
    if (spread.excess_ns() > kept.excess_ns()) kept = spread;
  }
}

}  // namespace x3d2::prof
