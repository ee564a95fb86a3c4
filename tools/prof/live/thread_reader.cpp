#include "live/thread_reader.hpp"

#include "formats/json_text.hpp"
#include "model/work.hpp"

namespace x3d2::prof {
namespace {

std::optional<std::uint64_t> left_later_ns(work_shares const& shares) {
  if (shares.all.calls != shares.threads * shares.most.calls) return {};
  auto const lead =
      static_cast<std::int64_t>(shares.threads * shares.most.ends_ns - shares.all.ends_ns);
  return static_cast<std::uint64_t>(std::max<std::int64_t>(lead, 0)) / (shares.threads - 1);
}

}  // namespace

thread_id thread_of(live_file const& file, live::thread_label const& thread) {
  return {file.header().pid, thread.id, valid_utf8(text_in(thread.name))};
}

void thread_reader::add(live::record_id thread, std::size_t row, statistics const& measured,
                        std::uint64_t ends_ns) {
  logs_[thread].ends_ns[row] += ends_ns;
  logs_[thread].figures.push_back({row, measured});
}

void thread_reader::finish(profile& into, std::uint64_t end_ns) const {
  row_tree flat = into.tree.flattened();
  time_splitter const splitter{into.tree, flat};
  std::map<std::size_t, thread_spread> by_row;
  std::map<std::int64_t, thread_work> by_id;
  auto const add_shares = [&](std::size_t row, work_shares const& shares, auto const& slowest) {
    thread_spread& spread = by_row[row];
    thread_id const where = thread_of(file_, slowest);
    if (spread.shares.add(shares)) spread.slowest = where;
    if (flat.rows[row].of != kind::push_pop || is_mpi_call(flat.rows[row].id)) return;
    // Of threads that ran a range one after another, only the slowest is known by name.
    auto const add_work = [&](thread_id const& its, std::uint64_t ns) {
      thread_work& sums = by_id.try_emplace(its.thread, thread_work{its}).first->second;
      sums.work_ns[flat.rows[row].id] += ns;
    };
    add_work(where, shares.most.work_ns);
    if (shares.threads > 1) add_work({}, elapsed(shares.most.work_ns, shares.all.work_ns));
  };

  for (auto const& [id, own] : logs_) {
    std::map<std::size_t, work_shares::time> times;
    for (auto const& [row, split] : splitter.of(own.figures)) {
      times[row] = work_shares::time::of(split.work_ns, split.paused, split.calls);
    }
    for (auto const& [index, ns] : own.ends_ns) {
      auto const& row = into.tree.rows[index];
      times[flat.find_or_add(row_tree::root, row.of, row.id)].ends_ns += ns;
    }
    for (auto const& ended : own.ended) {
      std::size_t const row =
          flat.find_or_add(row_tree::root, kind::push_pop, file_.label_of(ended.name));
      add_shares(row, ended.shares, ended.slowest);
      times[row] = times[row].without(ended.shares.all);
    }
    auto const& thread = file_.get<live::thread>(id);
    into.run.scheduled.add(thread.of_ended_threads);
    if (thread.label.id == 0) continue;
    into.run.scheduled.add(thread.scheduled);
    for (auto const& [row, time] : times) {
      if (time.work_ns != 0) add_shares(row, work_shares::of_one(time), thread.label);
    }
    if (static_cast<std::int32_t>(thread.label.id) == file_.header().pid) {
      into.main_thread = time_of_main(own, thread, into.tree, end_ns);
    }
  }

  for (auto& [id, work] : by_id) add_threads(into.work_by_thread, {std::move(work)});
  for (auto const& [index, spread] : by_row) {
    auto const& row = flat.rows[index];
    if (spread.shares.threads > 1 && row.of == kind::push_pop && !is_mpi_call(row.id)) {
      (into.threads[row.id] = spread).left_later_ns = left_later_ns(spread.shares);
    }
  }
}

// The main thread's log has had no other thread.
main_thread_time thread_reader::time_of_main(log const& own, live::thread const& thread,
                                             row_tree const& tree, std::uint64_t end_ns) const {
  std::uint64_t in_ranges_ns = 0, mpi_ns = 0, begin_ns = file_.header().start_ns;
  std::uint64_t queued_ns = thread.outside_ranges.queued_ns;
  for (auto const& [row, measured] : own.figures) {
    in_ranges_ns += measured.self_ns;
    if (is_mpi_call(tree.rows[row].id)) {
      mpi_ns += std::max(measured.total_ns, measured.self_ns);  // An open call has no total yet.
    } else {
      queued_ns += measured.paused.queued_ns;
    }
  }
  if (mpi_ns == 0 || !file_.header().profiled.clip(begin_ns, end_ns)) return {};
  return {elapsed(mpi_ns, end_ns - begin_ns),
          elapsed(in_ranges_ns, end_ns - begin_ns),
          queued_ns,
          0,
          0,
          thread.outside_ranges};
}

}  // namespace x3d2::prof
