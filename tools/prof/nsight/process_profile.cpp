#include "nsight/process_profile.hpp"

#include <algorithm>
#include <queue>

#include "charging/ledger.hpp"
#include "formats/json_text.hpp"
#include "nsight/call_paths.hpp"

namespace x3d2::prof::nsight {
namespace {

using charging::purpose;
using charging::step;

class player {
 public:
  player(process_events& process, name_table const& names) : process_{process}, names_{names} {
    rules_.collected = {charging::never, charging::never};
    rules_.set_main_thread(paths_.number_of(process.id));
    for (auto const& each : process.memory) rules_.add(each);
    match_work();
  }

  profile play(std::function<void()> const& count_one) {
    for (std::size_t index = 0; index < process_.spans.size(); ++index) {
      count_one();
      span const& next = process_.spans[index];
      end_spans(next.begin_ns);
      add_unmatched_work(next.begin_ns);
      if (next.of < span::type::cuda_call) {
        begin_range(index);
      } else {
        begin_call(index);
      }
      if (index % 256 == 0) rules_.settle(next.begin_ns);
    }
    end_spans(charging::never);
    add_unmatched_work(charging::never);
    rules_.finish();
    paths_.finish();
    for (auto const& [which, amount] : shares_) {
      auto const [range, work, other_threads] = which;
      auto& rows = result_.tree.rows;
      rows[range].launched.add({rows[work].id.name, rows[work].of, other_threads}, amount);
    }
    result_.add_process(process_.id, 0, totals_);
    result_.run.gpu = uses_gpu_;
    return std::move(result_);
  }

 private:
  struct open_span {
    std::uint64_t end_ns;
    std::size_t index;
    std::uint32_t thread;
    thread_path* range;

    // Of those that end together, the innermost comes first.
    bool operator<(open_span const& other) const {
      return std::tie(other.end_ns, index) < std::tie(end_ns, other.index);
    }
  };

  purpose purpose_of(span const& call) {
    auto const [found, is_new] = purposes_.try_emplace(call.name);
    if (is_new) found->second = charging::purpose_of(names_[call.name]);
    return found->second;
  }

  // Sorts the work by its call. That whose call is not in the report comes first, with no id.
  void match_work() {
    std::vector<std::uint32_t> ids;
    std::map<std::uint64_t, std::uint32_t> graph_launches;
    for (span const& each : process_.spans) {
      if (each.of != span::type::cuda_call) continue;
      ids.push_back(each.id);
      bool const launches = purpose_of(each) == purpose::launches;
      if (launches && names_[each.name].find("Graph") != std::string::npos) {
        graph_launches[each.begin_ns] = each.id;
      }
    }
    std::sort(ids.begin(), ids.end());
    auto& work = process_.work;
    for (gpu_operation& each : work) {
      // Work in a conditional node has no id.
      auto const later = graph_launches.upper_bound(each.begin_ns);
      if (each.id == 0 && each.graph != 0 && later != graph_launches.begin()) {
        each.id = std::prev(later)->second;
      }
      if (!std::binary_search(ids.begin(), ids.end(), each.id)) each.id = 0;
    }
    std::sort(work.begin(), work.end(), [](auto const& left, auto const& right) {
      return std::tie(left.id, left.begin_ns) < std::tie(right.id, right.begin_ns);
    });
    is_added_.resize(work.size());
  }

  void add_unmatched_work(std::uint64_t until_ns) {
    auto const& work = process_.work;
    for (; unmatched_ < work.size() && work[unmatched_].id == 0; ++unmatched_) {
      if (work[unmatched_].begin_ns > until_ns) return;
      add_work(work[unmatched_]);
    }
  }

  void add_work(gpu_operation const& ran) {
    auto const where = rules_.add(ran);
    if (!where) return;
    std::uint64_t const ns = ran.end_ns - ran.begin_ns;
    std::size_t& row = work_rows_.try_emplace({ran.of, ran.name}, row_tree::root).first->second;
    if (row == row_tree::root) {
      row = result_.tree.find_or_add(row_tree::root, ran.of, {"", valid_utf8(names_[ran.name])});
      if (ran.of == kind::graph) result_.note({diagnostic::untraced_graph_nodes});
    }
    statistics& measured = result_.tree.rows[row].measured;
    measured.add_call(ns);
    if (ran.of == kind::copy || ran.of == kind::memset) {
      measured.payload.add(static_cast<double>(ran.bytes), ran.end_ns);
      measured.units.add(unit::none);
    }
    where->visit_innermost([&](charging::account& range, bool other_threads) {
      std::tuple const which{static_cast<thread_path&>(range).row, row, other_threads};
      if (shares_.size() == limits::launch_shares && shares_.count(which) == 0) return;
      launched_work::amount& sum = shares_[which];
      sum = {sum.count + 1, sum.total_ns + ns};
    });
  }

  void begin_range(std::size_t index) {
    span const& range = process_.spans[index];
    thread_path& own = paths_.begin(range);
    if (range.of == span::type::mark) return;
    open_.push({range.end_ns, index, own.thread, &own});
    auto const what = range.of == span::type::start_end ? step::type::started : step::type::entered;
    if (uses_gpu_) rules_.add({range.begin_ns, &own, own.thread, what});
  }

  // A call inside another is part of it, and so is its work.
  void begin_call(std::size_t index) {
    span const& call = process_.spans[index];
    bool const is_poll = call.of == span::type::stream_poll;
    if (is_poll && launchers_.count(call.id) == 0) return;
    std::uint32_t const thread = is_poll ? launchers_[call.id] : paths_.number_of(call.thread);
    auto const& work = process_.work;
    auto const is_earlier = [&](gpu_operation const& each) { return each.id < call.id; };
    auto next = static_cast<std::size_t>(
        std::partition_point(work.begin(), work.end(), is_earlier) - work.begin());
    auto const is_its_work = [&] {
      return !is_poll && call.id != 0 && next < work.size() && work[next].id == call.id &&
             !is_added_[next];
    };
    auto const [outer, is_outermost] = calls_.try_emplace(thread, 0);
    if (is_outermost || (outer->second == 0 && is_its_work())) {
      charging::cuda_call called{call.id, call.name, 0,
                                 is_poll ? purpose::polls : purpose_of(call)};
      if (is_its_work()) {
        called.graph = work[next].graph;
        if (called.does != purpose::copies) called.does = purpose::launches;
        outer->second = call.id;
      }
      if (is_outermost) open_.push({call.end_ns, index, thread, nullptr});
      rules_.end_call(thread, call.begin_ns);
      rules_.begin_call(thread, call.begin_ns, called);
    }
    for (; is_its_work(); ++next) {
      gpu_operation ran = work[next];
      ran.id = outer->second;
      add_work(ran);
      is_added_[next] = true;
      launchers_[ran.stream] = thread;
    }
  }

  void end_spans(std::uint64_t until_ns) {
    for (; !open_.empty() && open_.top().end_ns <= until_ns; open_.pop()) {
      auto const& [end_ns, index, thread, range] = open_.top();
      span const& ended = process_.spans[index];
      if (!range) {
        rules_.end_call(thread, end_ns, ended.result);
        calls_.erase(thread);
        continue;
      }
      paths_.end(ended);
      if (!uses_gpu_) continue;
      rules_.add(ended.of == span::type::start_end
                     ? step{end_ns, range, thread, step::type::ended}
                     : step{end_ns, paths_.innermost(thread), thread, step::type::left});
    }
  }

  process_events& process_;
  name_table const& names_;
  bool const uses_gpu_ = !process_.work.empty() || !process_.memory.empty();
  profile result_;
  call_paths paths_{process_, names_, result_};
  process_gpu totals_{};
  charging::ledger rules_{totals_};

  std::priority_queue<open_span> open_;
  std::map<std::uint32_t, std::uint32_t> calls_;      ///< The id of each thread's, if it has work.
  std::map<std::uint32_t, std::uint32_t> launchers_;  ///< The thread that last used each stream.
  std::map<std::uint32_t, purpose> purposes_;
  std::vector<bool> is_added_;
  std::size_t unmatched_ = 0;
  std::map<std::pair<kind, std::uint32_t>, std::size_t> work_rows_;

  /// By the rows of the range and of the work, and whether other threads launched it.
  std::map<std::tuple<std::size_t, std::size_t, bool>, launched_work::amount> shares_;
};

}  // namespace

profile profile_of(process_events process, name_table const& names,
                   std::function<void()> const& count_one) {
  return player{process, names}.play(count_one);
}

}  // namespace x3d2::prof::nsight
