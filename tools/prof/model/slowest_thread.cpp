#include "model/slowest_thread.hpp"

#include <algorithm>
#include <set>

#include "model/evidence.hpp"

namespace x3d2::prof {
namespace {

// What the others compute, beside the slowest. Below the least, they were given no share of the
// range: a pool's spare threads only sleep in it.
constexpr double least_share = 0.01, most_share = 0.5;

work_shares::time others_of(work_shares const& shares) { return shares.all.without(shares.most); }

bool stands_out(thread_spread const& spread, run_description const& run) {
  work_shares::time const& its = spread.shares.most;
  double const share = spread.usual_computing_ns() * ratio(1, its.computing_ns);
  return share >= least_share && share <= most_share && spread.excess_ns() >= shortest_delay_ns &&
         is_notable_delay(
             spread.excess_ns() * (1 + ratio(its.work_ns - its.undisturbed_ns, its.computing_ns)),
             run);
}

// A thread that spins at a barrier also takes long, but it came early and leaves with the others.
bool may_be_spinning(thread_spread const& spread) {
  if (!spread.left_later_ns) return false;
  work_shares::time const its = spread.shares.most, others = others_of(spread.shares);
  auto const lead = [&](std::uint64_t its_ns, std::uint64_t others_ns) {
    return static_cast<double>(its_ns) - ratio(others_ns, spread.shares.threads - 1);
  };
  double const slept_less_ns =
      -lead(its.undisturbed_ns - its.computing_ns, others.undisturbed_ns - others.computing_ns);
  return static_cast<double>(*spread.left_later_ns) + slept_less_ns <
         std::max(spread.excess_ns(), lead(its.work_ns, others.work_ns)) / 2;
}

// How much longer than the suspect the range's other threads computed in other ranges, on average.
// Those around it are left out, since that is where they wait for it.
double made_up_ns(profile const& measured, row_tree const& flat, label const& range,
                  thread_id const& suspect) {
  auto const& rows = measured.tree.rows;
  std::set<label> around;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (!(rows[index].id == range)) continue;
    for (auto at = index; at != row_tree::root; at = rows[at].parent) around.insert(rows[at].id);
  }
  std::map<label, double> computing_share;
  for (auto const& row : flat.rows) {
    if (row.of != kind::push_pop || around.count(row.id) != 0) continue;
    computing_share[row.id] = 1 - ratio(row.measured.paused.all_ns(), row.measured.self_ns);
  }
  double its_ns = 0, others_ns = 0;
  std::uint64_t others = 0;
  for (auto const& [where, work_ns] : measured.work_by_thread) {
    if (where.rank != suspect.rank || where.process != suspect.process) continue;
    if (work_ns.count(range) == 0) continue;
    others += where.thread != suspect.thread;
    double& sum = where.thread == suspect.thread ? its_ns : others_ns;
    for (auto const& [name, ns] : work_ns) sum += static_cast<double>(ns) * computing_share[name];
  }
  return others_ns * ratio(1, others) - its_ns;
}

struct team_member {
  thread_id where;
  std::uint64_t barrier_ns = 0;
  std::map<std::optional<label>, std::uint64_t> work_ns{};
};

// A thread that opens no range of its own works in those of the main thread.
team_member member_of(sampled_thread const& thread, ns_by_part const& parts) {
  bool const has_ranges = std::any_of(parts.begin(), parts.end(), [](auto const& each) {
    return !each.first.range.other_threads && !each.first.range.path.empty();
  });
  team_member member{{thread.process, thread.thread, thread.name, thread.rank}};
  for (auto const& [part, ns] : parts) {
    if (part.doing == activity::openmp_wait) member.barrier_ns += ns;
    if (part.doing != activity::work) continue;
    bool const is_outside = part.range.path.empty() || (part.range.other_threads && has_ranges);
    member.work_ns[is_outside ? std::nullopt : std::optional{part.range.path.back()}] += ns;
  }
  return member;
}

// Samples tell work from spinning at OpenMP's barriers, wherever those are.
void add_sampled_suspects(profile const& measured, std::vector<slowest_thread>& suspects) {
  constexpr double fewest_samples = 10;
  struct team {
    std::uint64_t threads = 0;
    team_member sum;
  };
  std::vector<team_member> members;
  std::map<std::pair<std::optional<int>, std::int64_t>, team> waiters;
  for (auto const& [thread, parts] : measured.samples.threads) {
    if (thread.thread == 0) continue;
    team_member const& added = members.emplace_back(member_of(thread, parts));
    if (added.barrier_ns == 0) continue;
    auto& [threads, sum] = waiters[{thread.rank, thread.process}];
    ++threads;
    sum.barrier_ns += added.barrier_ns;
    for (auto const& [range, ns] : added.work_ns) sum.work_ns[range] += ns;
  }
  for (auto const& [where, barrier_ns, work_ns] : members) {
    auto& [threads, sum] = waiters[{where.rank, where.process}];
    std::uint64_t const own = barrier_ns != 0, others = threads - own;
    double const waited_ns =
        ratio(sum.barrier_ns - barrier_ns, others) - static_cast<double>(barrier_ns);
    for (auto const& [range, ns] : work_ns) {
      slowest_thread const suspect{where, range, ns, others,
                                   ratio(sum.work_ns[range] - own * ns, others)};
      // The main thread's serial parts were never shared out.
      double const share = suspect.others_ns * ratio(1, ns), excess_ns = suspect.excess_ns();
      if (share <= most_share && (share >= least_share || where.thread != where.process) &&
          waited_ns >= excess_ns / 2 && is_notable_delay(excess_ns, measured.run) &&
          excess_ns >= fewest_samples * static_cast<double>(measured.samples.period_ns)) {
        suspects.push_back(suspect);
      }
    }
  }
}

}  // namespace

std::vector<slowest_thread> find_slowest_thread(profile const& measured) {
  if (measured.threads.empty() && measured.samples.threads.empty()) return {};
  row_tree const flat = measured.tree.flattened();
  std::vector<slowest_thread> suspects;
  for (auto const& [range, spread] : measured.threads) {
    if (!stands_out(spread, measured.run) || may_be_spinning(spread) ||
        made_up_ns(measured, flat, range, spread.slowest) >= spread.excess_ns() / 2) {
      continue;
    }
    std::uint64_t const others = spread.shares.threads - 1;
    suspects.push_back({spread.slowest, range, spread.shares.most.computing_ns, others,
                        ratio(others_of(spread.shares).computing_ns, others)});
  }
  add_sampled_suspects(measured, suspects);

  start_up const beginning{flat, measured.run};
  std::vector<slowest_thread> found;
  for (slowest_thread const& suspect : suspects) {
    std::uint64_t const callers =
        (suspect.others + 1) * std::max<std::size_t>(measured.ranks.size(), 1);
    auto const is_start_up = [&](auto const& row) {
      return suspect.range == row.id && beginning.includes(row.measured, callers);
    };
    if (std::any_of(flat.rows.begin(), flat.rows.end(), is_start_up)) continue;
    if (found.empty() || suspect.excess_ns() > found[0].excess_ns()) found = {suspect};
  }
  return found;
}

}  // namespace x3d2::prof
