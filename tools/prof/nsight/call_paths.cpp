#include "nsight/call_paths.hpp"

#include <algorithm>

#include "formats/json_text.hpp"
#include "model/work.hpp"

namespace x3d2::prof::nsight {
namespace {

// These bound the memory for names that never repeat, and for a missing pop.
constexpr std::size_t most_paths = 100'000, most_levels = 256;

constexpr std::uint32_t folded_name = UINT32_MAX;

template <class Key>
std::string name_in(std::map<Key, std::uint32_t> const& named, Key key, name_table const& names) {
  auto const found = named.find(key);
  return found == named.end() ? "" : valid_utf8(names[found->second]);
}

bool nests(span const& range) {
  return range.of == span::type::push_pop || range.of == span::type::mpi_call;
}

}  // namespace

std::uint32_t call_paths::number_of(std::uint32_t thread_id) {
  auto const [found, is_new] = numbers_.try_emplace(thread_id, threads_.size());
  if (is_new) {
    threads_.push_back({{process_.id, thread_id, name_in(process_.threads, thread_id, names_)}});
  }
  return found->second;
}

label call_paths::label_of(span const& range) const {
  if (range.name == folded_name) return {"x3d2-prof", "(folded)"};
  return {
      range.of == span::type::mpi_call ? mpi_domain : name_in(process_.domains, range.id, names_),
      valid_utf8(names_[range.name])};
}

thread_path& call_paths::child(thread_path* parent, span const& range, std::uint32_t thread) {
  if (parent && into_.tree.rows[parent->row].level == most_levels) {
    into_.note({diagnostic::report_folded_depth, most_levels});
    parent = static_cast<thread_path*>(parent->parent);
  }
  key const which{parent, thread, range.of, range.id, range.name};
  if (auto const known = paths_.find(which); known != paths_.end()) return known->second;
  if (into_.tree.rows.size() >= most_paths && range.name != folded_name) {
    into_.note({diagnostic::report_folded_paths, most_paths});
    span folded{0, 0, range.of};
    folded.name = folded_name;
    return child(parent, folded, thread);
  }
  label const id = label_of(range);
  kind const of = nests(range)                   ? kind::push_pop
                  : range.of == span::type::mark ? kind::mark
                                                 : kind::start_end;
  thread_path& added = paths_[which];
  added.parent = parent;
  added.figures = &added.gpu;
  added.is_window = id == label{"x3d2", "capture"};
  added.row = into_.tree.find_or_add(parent ? parent->row : row_tree::root, of, id);
  added.thread = thread;
  return added;
}

thread_path* call_paths::innermost(std::uint32_t thread) const {
  auto const& stack = threads_[thread].stack;
  return stack.empty() ? nullptr : stack.back().context;
}

thread_path& call_paths::begin(span const& range) {
  std::uint32_t const number = number_of(range.thread);
  thread_state& thread = threads_[number];
  thread_path& own = child(nests(range) ? innermost(number) : nullptr, range, number);
  ++own.count;
  count(range, into_.tree.rows[own.row], thread.where);
  if (nests(range)) {
    charge_self_time(thread, range.begin_ns);
    thread.stack.push_back({&range, &own, &own});
  }
  return own;
}

void call_paths::count(span const& range, row_tree::row& row, thread_id const& where) {
  statistics& measured = row.measured;
  std::uint64_t const ns = range.end_ns - range.begin_ns;
  if (range.is_open) {
    if (!nests(range) && ++spans_listed_ <= limits::faults) {
      into_.open.push_back({where, kind::start_end, {row.id}, {ns}});
    }
    return measured.add_open(ns);
  }
  if (range.of == span::type::mark) {
    ++measured.count;
  } else {
    measured.add_call(ns);
    measured.over_time.add(range.end_ns, course_grid::least_width_log2, {1, ns, 0});
  }
  if (range.has_payload) {
    measured.payload.add(range.payload, range.end_ns);
    measured.units.add(unit::none);
  }
  if (range.category == 0) return;
  category_share& share = measured.categories[{
      range.category, name_in(process_.categories, {range.id, range.category}, names_)}];
  share = {share.count + 1, share.total_ns + ns};
}

void call_paths::end(span const& range) {
  if (!nests(range)) return;
  std::uint32_t const number = number_of(range.thread);
  thread_state& thread = threads_[number];
  charge_self_time(thread, range.end_ns);
  if (range.is_open) list_as_open(thread, range.end_ns);
  auto& stack = thread.stack;
  auto const is_it = [&](frame const& each) { return each.range == &range; };
  auto moved = stack.erase(std::find_if(stack.rbegin(), stack.rend(), is_it).base() - 1);
  for (; moved != stack.end(); ++moved) {
    moved->context =
        &child(moved == stack.begin() ? nullptr : moved[-1].context, *moved->range, number);
  }
}

void call_paths::charge_self_time(thread_state& thread, std::uint64_t ns) {
  std::uint64_t const since_ns = std::exchange(thread.last_event_ns, ns);
  if (!thread.stack.empty()) thread.stack.back().own->self_ns += ns - since_ns;
}

void call_paths::list_as_open(thread_state& thread, std::uint64_t end_ns) {
  if (std::exchange(thread.is_listed_as_open, true)) return;
  open_ranges open{thread.where, kind::push_pop, {}, {}};
  for (frame const& each : thread.stack) {
    if (open.path.size() == most_levels) {
      ++open.repeats;
      continue;
    }
    open.path.push_back(into_.tree.rows[each.own->row].id);
    open.ages_ns.push_back(end_ns - each.range->begin_ns);
  }
  into_.open.push_back(std::move(open));
}

// It also sets the main thread's time, if this is that thread and it called MPI.
thread_work call_paths::work_of(thread_state const& thread,
                                std::vector<thread_path const*> const& own) {
  std::map<charging::account const*, std::uint64_t> inner_wait_ns;
  for (thread_path const* each : own) inner_wait_ns[each->parent] += each->gpu.wait_ns;
  thread_work work{thread.where};
  std::uint64_t in_ranges_ns = 0, mpi_ns = 0;
  for (thread_path const* each : own) {
    label const& id = into_.tree.rows[each->row].id;
    std::uint64_t const wait_ns = elapsed(inner_wait_ns[each], each->gpu.wait_ns);
    in_ranges_ns += each->self_ns;
    if (is_mpi_call(id)) {
      mpi_ns += each->self_ns;
    } else if (each->self_ns > wait_ns) {
      work.work_ns[id] += each->self_ns - wait_ns;
    }
  }
  if (thread.where.thread == process_.id && mpi_ns != 0) {
    std::uint64_t const ns = thread.last_event_ns - process_.spans.front().begin_ns;
    into_.main_thread = {elapsed(mpi_ns, ns), elapsed(in_ranges_ns, ns)};
  }
  return work;
}

void call_paths::finish() {
  std::vector<std::vector<thread_path const*>> by_thread(threads_.size());
  for (auto const& [which, each] : paths_) {
    row_tree::row& row = into_.tree.rows[each.row];
    row.measured.self_ns += each.self_ns;
    row.measured.gpu.add(each.gpu);
    bool const is_main = threads_[each.thread].where.thread == process_.id;
    if (is_main && is_range(row.of)) row.measured.on_main_thread += each.count;
    if (row.of == kind::push_pop) by_thread[each.thread].push_back(&each);
  }
  thread_spreads spreads;
  for (std::size_t thread = 0; thread < threads_.size(); ++thread) {
    thread_work work = work_of(threads_[thread], by_thread[thread]);
    for (auto const& [id, ns] : work.work_ns) {
      if (spreads[id].shares.add(work_shares::of_one({ns, ns, 0, 0, 0})))
        spreads[id].slowest = work.where;
    }
    if (!work.work_ns.empty()) add_threads(into_.work_by_thread, {std::move(work)});
  }
  for (auto const& each : spreads) {
    if (each.second.shares.threads > 1) into_.threads.insert(each);
  }
}

}  // namespace x3d2::prof::nsight
