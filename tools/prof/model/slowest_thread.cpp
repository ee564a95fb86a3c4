// A wait for other threads cannot be seen, and counts as work of the range in which it falls. It is
// then the mirror image of the uneven range, with the quickest threads looking the slowest.
#include "model/slowest_thread.hpp"

#include <algorithm>
#include <tuple>

#include "model/evidence.hpp"

namespace x3d2::prof {
namespace {

using entry = thread_spreads::value_type;

// The same work can take nearly this much longer on a core whose other hardware thread is busy.
constexpr double least_ratio = 2;

double others_mean_ns(work_shares const& shares) {
  return ratio(elapsed(shares.most.work_ns, shares.all.work_ns), shares.threads - 1);
}

bool stands_out(thread_spread const& spread, run_description const& run) {
  work_shares const& shares = spread.shares;
  return is_notable_delay(spread.excess_ns(), run,
                          ratio(shares.most.work_ns, shares.most.undisturbed_ns)) &&
         spread.excess_ns() >= (least_ratio - 1) * spread.usual_undisturbed_ns() &&
         static_cast<double>(shares.most.work_ns) >= least_ratio * others_mean_ns(shares);
}

// Whether the range was over once the loop that feeds the GPU had had its first round, as those of
// a compiler's threads are.
bool is_start_up(row_tree const& tree, label const& range) {
  constexpr std::uint64_t fewest_rounds = 5;
  std::uint64_t most_gpu_ns = 0, first_round_end_ns = 0, last_slice_ns = 0;
  for (auto const& row : tree.rows) {
    statistics const& of = row.measured;
    if (row.id == range && of.open != 0) return false;
    if (of.over_time.empty()) continue;
    course const& calls = of.over_time;
    if (row.id == range) {
      last_slice_ns =
          std::max(last_slice_ns, calls.begin_ns() + (calls.size() - 1) * calls.slice_ns());
    }
    std::uint64_t const gpu_ns = of.gpu.total_ns() + of.gpu.other_threads_ns;
    if (of.count < fewest_rounds || gpu_ns <= most_gpu_ns) continue;
    most_gpu_ns = gpu_ns;
    first_round_end_ns = calls.begin_ns() + calls.slice_ns();
  }
  return last_slice_ns < first_round_end_ns;
}

bool encloses(row_tree const& tree, label const& outer, label const& inner) {
  for (auto const& row : tree.rows) {
    if (!(row.id == inner)) continue;
    for (std::size_t at = row.parent; at != row_tree::root; at = tree.rows[at].parent) {
      if (tree.rows[at].id == outer) return true;
    }
  }
  return false;
}

// Whether `suspect` could be the wait for the threads that are slow in `cause`. A barrier follows
// the work, so it falls in an enclosing range or in a neighbour, and never in an inner one.
bool may_be_wait_for(entry const& suspect, entry const& cause, row_tree const& tree) {
  thread_id const &one = suspect.second.slowest, &other = cause.second.slowest;
  if (std::tie(one.rank, one.process) != std::tie(other.rank, other.process)) return false;
  if (one.thread == other.thread) return false;
  work_shares const& shares = cause.second.shares;
  double const needed_ns = suspect.second.excess_ns() / 2;
  auto const widest_ns = elapsed(shares.least_undisturbed_ns, shares.most.undisturbed_ns);
  if (static_cast<double>(widest_ns) < needed_ns) return false;
  if (encloses(tree, suspect.first, cause.first)) return true;
  return cause.second.excess_ns() >= needed_ns && !encloses(tree, cause.first, suspect.first);
}

}  // namespace

std::vector<slowest_thread> find_slowest_thread(profile const& measured) {
  std::vector<entry const*> suspects;
  for (entry const& each : measured.threads) {
    if (stands_out(each.second, measured.run)) suspects.push_back(&each);
  }
  std::stable_sort(suspects.begin(), suspects.end(), [](auto const* left, auto const* right) {
    return left->second.excess_ns() > right->second.excess_ns();
  });
  for (entry const* suspect : suspects) {
    auto const explains = [&](entry const& cause) {
      return may_be_wait_for(*suspect, cause, measured.tree);
    };
    if (std::any_of(measured.threads.begin(), measured.threads.end(), explains)) continue;
    if (is_start_up(measured.tree, suspect->first)) continue;
    auto const& [shares, where] = suspect->second;
    return {
        {where, suspect->first, shares.most.work_ns, shares.threads - 1, others_mean_ns(shares)}};
  }
  return {};
}

}  // namespace x3d2::prof
