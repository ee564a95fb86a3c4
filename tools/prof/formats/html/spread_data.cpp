#include "formats/html/spread_data.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "model/job.hpp"

namespace x3d2::prof::html {
namespace {

constexpr std::size_t most_cells = 3'000'000;
constexpr std::size_t most_names_by_thread = 500;
constexpr std::string_view digits =
    "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz+-";

// Ends the object of a series.
//
// Two digits a cell: 0 for no time, else a step on a logarithmic scale from the least time to the
// most. Those two are exact, and any other is within 0.1 % unless they are 3,000 times apart.
void write_series(json_writer& out, char const* measure, std::vector<double> const& times) {
  constexpr double steps = digits.size() * digits.size() - 2;
  double const most = *std::max_element(times.begin(), times.end());
  double least = most;
  for (double const ns : times) least = ns == 0 ? least : std::min(least, ns);
  double const scale = least == most ? 0 : steps / std::log(most / least);
  std::string cells;
  for (double const ns : times) {
    auto const code =
        ns == 0 ? 0 : 1 + static_cast<std::size_t>(std::lround(scale * std::log(ns / least)));
    (cells += digits[code / digits.size()]) += digits[code % digits.size()];
  }
  out.key("measure").string(measure).key("least").real(least).key("most").real(most);
  out.key("cells").string(cells).close('}');
}

void begin_spread(json_writer& out, char const* noun, std::size_t left_out) {
  out.new_line().open('{').key("noun").string(noun).key("digits").string(digits);
  out.key("left_out").natural(left_out).key("members").open('[');
}

/// A series for each call path and kind of time.
void write_ranks(json_writer& out, profile const& job, chosen_rows const& rows) {
  std::size_t const ranks = job.ranks.size();
  if (ranks < 2) return;
  auto const columns = in_rank_order(job);
  std::unordered_map<std::size_t, std::size_t> places;
  for (std::size_t const index : rows.indices()) places.emplace(index, places.size());

  // By the row's place in the page, heaviest first, and by measure.
  std::map<std::pair<std::size_t, std::size_t>, std::vector<double>> series;
  std::size_t rows_kept = places.size();
  std::vector<double> outside_ranges;
  time_splitter const splitter{job.tree};
  for (std::size_t column = 0; column < ranks; ++column) {
    rank_profile const& rank = *columns[column];
    outside_ranges.push_back(static_cast<double>(rank.main_thread.work_ns()));
    for (auto const& [index, own] : own_times_of(job.tree, splitter, rank.figures)) {
      auto const place = places.find(index);
      if (place == places.end() || place->second >= rows_kept) continue;
      for (std::size_t measure = 0; measure < own_measures.size(); ++measure) {
        std::uint64_t const ns = own.*own_measures[measure].second;
        if (ns == 0) continue;
        auto& times = series.try_emplace({place->second, measure}, ranks).first->second;
        times[column] = static_cast<double>(ns);
      }
    }
    while (series.size() * ranks > most_cells) {
      rows_kept = series.rbegin()->first.first;
      series.erase(series.lower_bound({rows_kept, 0}), series.end());
    }
  }

  begin_spread(out, "rank", places.size() - rows_kept);
  for (auto const* const rank : columns) {
    out.strings({std::to_string(rank->run.rank.value_or(0)), rank->run.host});
  }
  out.close(']').key("series").open('[');
  for (auto const& [key, times] : series) {
    out.new_line().open('{').key("path").natural(key.first);
    write_series(out, own_measures[key.second].first, times);
  }
  if (*std::max_element(outside_ranges.begin(), outside_ranges.end()) != 0) {
    write_series(out.new_line().open('{').key("name").string("(no range)"), "work", outside_ranges);
  }
  out.close(']').close('}');
}

/// A series for each name, and of work alone: a profile keeps no more of single threads.
void write_threads(json_writer& out, profile const& measured) {
  std::vector<thread_work const*> threads;
  std::set<std::optional<int>> ranks;
  for (auto const& thread : measured.work_by_thread) {
    // The sum of many threads would look like one that is very slow.
    if (thread.is_the_rest() || thread.all_work_ns() == 0) continue;
    threads.push_back(&thread);
    ranks.insert(thread.where.rank);
  }
  if (threads.size() <= ranks.size()) return;

  std::map<label, std::vector<double>> by_name;
  for (std::size_t column = 0; column < threads.size(); ++column) {
    for (auto const& [range, ns] : threads[column]->work_ns) {
      if (ns == 0) continue;
      by_name.try_emplace(range, threads.size()).first->second[column] = static_cast<double>(ns);
    }
  }
  std::multimap<double, label, std::greater<>> heaviest;
  for (auto const& [range, times] : by_name) {
    heaviest.emplace(*std::max_element(times.begin(), times.end()), range);
    if (heaviest.size() > most_names_by_thread) heaviest.erase(std::prev(heaviest.end()));
  }

  begin_spread(out, "thread", by_name.size() - heaviest.size());
  for (thread_work const* thread : threads) {
    thread_id const& where = thread->where;
    std::vector<std::string> remarks;
    if (!where.name.empty()) remarks.push_back(where.name);
    if (where.rank) remarks.push_back(formatted("rank {}", *where.rank));
    out.strings({std::to_string(where.thread), joined(remarks, ", ")});
  }
  out.close(']').key("series").open('[');
  for (auto const& [most_ns, range] : heaviest) {
    write_series(out.new_line().open('{').key("name").string(label_text(range)), "work",
                 by_name[range]);
  }
  out.close(']').close('}');
}

}  // namespace

void write_spreads(json_writer& out, profile const& measured, chosen_rows const& rows) {
  write_ranks(out.key("spreads").open('['), measured, rows);
  write_threads(out, measured);
  out.close(']');
}

}  // namespace x3d2::prof::html
