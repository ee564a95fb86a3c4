// A call's quickest instance on any rank is one that nobody waited in, so it shows what the
// transfer takes (Mao et al., "Catching idlers with ease", EuroMPI 2014).
#include "model/rank_imbalance.hpp"

#include <algorithm>
#include <map>

#include "model/evidence.hpp"
#include "model/work.hpp"

namespace x3d2::prof {
namespace {

// The most waiting that a rank could owe to other causes than uneven work: to any rank's queueing
// for a core, and to messages that are larger than those of the quickest calls.
double doubt_ns(profile const& job) {
  constexpr double slowest_ns_per_byte = 1;
  std::uint64_t outside_mpi_ns = 0, most_in_mpi_ns = 0;
  double bytes = 0;
  for (auto const& rank : job.ranks) {
    std::uint64_t known_ns = rank.main_thread.queued_ns;
    for (auto const& [row, measured] : rank.figures) {
      if (is_mpi_start_up(job.tree.rows[row].id)) known_ns += measured.paused.queued_ns;
      if (is_mpi_call(job.tree.rows[row].id)) bytes += measured.payload.sum;
    }
    outside_mpi_ns += rank.main_thread.queued_ns;
    most_in_mpi_ns = std::max(most_in_mpi_ns, elapsed(known_ns, rank.run.scheduled.queued_ns));
  }
  return static_cast<double>(outside_mpi_ns + most_in_mpi_ns) +
         bytes * slowest_ns_per_byte * ratio(1, job.ranks.size());
}

}  // namespace

std::vector<rank_imbalance> find_rank_imbalance(profile const& job) {
  constexpr std::uint64_t transfer_in_minima = 2;  // Transfers vary too.
  std::size_t const ranks = job.ranks.size();
  if (ranks < 2) return {};
  auto const& rows = job.tree.rows;
  double const doubtful_ns = doubt_ns(job);
  std::map<std::size_t, double> by_row;
  rank_imbalance found;
  for (auto const& rank : job.ranks) {
    auto late = rank_waits(job.tree, rank);
    std::uint64_t work_ns = rank.main_thread.work_ns();
    for (auto const& [row, measured] : rank.figures) {
      if (!is_mpi_call(rows[row].id)) work_ns += measured.self_ns;
      if (!waits_for_ranks(rows[row].id)) continue;
      late[row] =
          elapsed(transfer_in_minima * measured.count * rows[row].measured.least_ns(), late[row]);
    }
    double late_ns = 0;
    for (auto const& [row, ns] : late) {
      late_ns += static_cast<double>(ns);
      by_row[row] += ratio(ns, ranks);
    }
    // Ranks that hardly work, as in a ping-pong, cannot be late through their work.
    double const certain_ns =
        std::min(late_ns - doubtful_ns, static_cast<double>(work_ns * (ranks - 1)));
    if (!is_notable_delay(certain_ns / 2, job.run)) return {};
    found.lost_ns += late_ns * ratio(1, ranks);
  }
  auto const [row, ns] =
      *std::max_element(by_row.begin(), by_row.end(),
                        [](auto& left, auto& right) { return left.second < right.second; });
  bool const is_call = row != row_tree::root && is_mpi_call(rows[row].id);
  if (is_call) found.call = rows[row].id;
  std::size_t const around = is_call ? rows[row].parent : row;
  if (around != row_tree::root) found.range = rows[around].id;
  found.call_ns = ns;
  found.lost_share = found.lost_ns * ratio(1, job.run.profiled_ns());
  return {found};
}

}  // namespace x3d2::prof
