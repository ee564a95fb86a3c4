// Seeded profiles with every part filled in. Their sums are exact in floating point.
#pragma once

#include <random>

#include "common/buckets.hpp"
#include "model/job.hpp"

namespace x3d2::prof::test {

/// Adds one finished call to the push/pop range at `path`, and returns its figures.
inline statistics& add_call(row_tree& tree, std::vector<std::string> const& path,
                            std::uint64_t ns) {
  std::size_t index = row_tree::root;
  for (auto const& name : path) index = tree.find_or_add(index, kind::push_pop, {"", name});
  statistics& measured = tree.rows[index].measured;
  measured.add_open(ns);
  measured.open = 0;
  return measured;
}

class profile_maker {
 public:
  explicit profile_maker(unsigned seed) : random_{seed} {}

  profile rank(int number) {
    profile made;
    made.run = run(number);
    for (auto rows = below(30); rows-- > 0;) add_row(made.tree);
    for (auto open = below(3); open-- > 0;) {
      made.open.push_back({thread(), kind::push_pop, {name(), name()}, {below(900), below(900)}});
    }
    if (chance()) made.imbalances.push_back({true, thread(), {name()}, "io", 1 + below(5)});
    if (chance()) made.imbalances.push_back({false, thread(), {name()}, "", 1});
    if (chance()) made.note({diagnostic::no_gpu_times, 0, name().name});
    if (chance())
      made.main_thread = {1000 + below(999), below(999), below(999),
                          below(9),          below(999), paused()};
    for (auto ranges = below(3); ranges-- > 0;) made.threads[name()] = spread_over_threads();
    return made;
  }

 private:
  std::uint64_t below(std::uint64_t limit) { return random_() % limit; }
  bool chance() { return below(2) == 0; }

  label name() {
    constexpr std::array names{"a", "b", "", "q\"\\\n", "\xc3\xa9"};
    return {below(4) == 0 ? "io" : "", names[below(names.size())]};
  }

  thread_id thread() { return {7, static_cast<std::int64_t>(below(99)), name().name}; }

  pauses paused() { return {below(999), below(999), below(999)}; }

  thread_spread spread_over_threads() {
    thread_spread made{{}, thread()};
    for (auto threads = 2 + below(4); threads-- > 0;) {
      made.shares.add(work_shares::of_one(work_shares::time::of(below(1U << 30), paused())));
    }
    return made;
  }

  run_description run(int rank) {
    run_description made;
    made.job = "41.2";
    made.rank = rank;
    made.world_size = 8;
    made.host = name().name;
    made.command = {"app", name().name};
    made.start_unix_ns = 1'800'000'000'000'000'000 + static_cast<std::int64_t>(below(1U << 31));
    made.user_notes[name().name] = name().name;
    made.end = {chance() ? ending::way::exited : ending::way::signalled,
                static_cast<int>(below(2))};
    made.duration_ns = below(1U << 30);
    made.cpu_ns = below(1U << 30);
    if (chance()) made.window_ns = below(1U << 20);
    made.gpu = chance();
    made.mpi = chance();
    made.incomplete = below(5) == 0;
    return made;
  }

  void add_row(row_tree& tree) {
    kind const of = chance() ? kind::push_pop : static_cast<kind>(below(7));
    std::size_t parent = tree.rows.empty() ? row_tree::root : below(tree.rows.size());
    if (parent != row_tree::root && (of != kind::push_pop || tree.rows[parent].of != of)) {
      parent = row_tree::root;
    }
    auto& row = tree.rows[tree.find_or_add(parent, of, name())];
    if (chance()) {
      row.file = "solver.cpp";
      row.line = static_cast<std::uint32_t>(below(999));
    }
    statistics& measured = row.measured;
    if (chance()) measured.payload.add(static_cast<double>(below(999)) / 8 - 50, 0);
    if (of == kind::mark || of == kind::counter) {
      ++measured.count;
      return;
    }
    for (auto calls = 1 + below(9); calls-- > 0;) measured.add_open(below(1U << below(20)));
    measured.open = below(2);
    if (of == kind::push_pop) measured.self_ns = below(measured.total_ns + 1);
    if (is_range(of) && chance()) {
      measured.gpu.*gpu_figures[below(gpu_figures.size())].member += below(9999);
    }
  }

  std::mt19937_64 random_;
};

}  // namespace x3d2::prof::test
