#include "command/job_inputs.hpp"

#include <algorithm>
#include <deque>
#include <future>
#include <thread>

#include "formats/numbers.hpp"
#include "model/job.hpp"
#include "model/job_check.hpp"
#include "terminal/printable.hpp"
#include "terminal/progress.hpp"

namespace x3d2::prof {
namespace {

// Parsing is nearly all the work, so a few files are read ahead.
class read_ahead {
 public:
  explicit read_ahead(std::vector<fs::path> const& inputs)
      : inputs_{inputs}, shown_{"Reading", inputs.size()} {}

  profile next() {
    std::size_t const ahead = std::clamp(2 * std::thread::hardware_concurrency(), 2U, 8U);
    while (loading_.size() < ahead && started_ < inputs_.size()) {
      loading_.push_back(std::async(load, inputs_[started_++], inputs_.size() == 1));
    }
    std::future<profile> first = std::move(loading_.front());
    loading_.pop_front();
    first.wait();
    if (inputs_.size() > 1) shown_.count_one();
    return first.get();
  }

  void erase_progress() { shown_.erase(); }

 private:
  std::vector<fs::path> const& inputs_;
  std::size_t started_ = 0;
  progress shown_;
  std::deque<std::future<profile>> loading_;
};

void add_to_job(profile& job, profile part) {
  if (job.ranks.empty()) {
    job = as_job(std::move(part));
  } else {
    merge(job, as_job(std::move(part)));
  }
}

profile without_rank_figures(profile whole) {
  for (auto& rank : whole.ranks) rank.figures = std::vector<rank_profile::figure>{};
  return whole;
}

bool is_part_of_a_job(profile const& one) {
  if (one.ranks.empty()) return one.run.rank && one.run.world_size != 1;
  return !check_job(one.ranks).missing.empty();
}

job_part describe_part(profile const& one) {
  job_part part{one.run, {}};
  if (one.run.rank) part.ranks.push_back(*one.run.rank);
  for (auto const& each : one.ranks) part.ranks.push_back(each.run.rank.value_or(0));
  return part;
}

// A run of 2 ranks leaves p.2.json and p.3.json of an earlier run of 4 beside its own files.
class latest_files {
 public:
  void add(fs::path const& file, profile const& read) {
    files_.push_back(file);
    parts_.push_back(describe_part(read));
  }

  /// Nothing if no file is left over. Otherwise it says which are.
  std::optional<std::vector<fs::path>> without_left_overs() const {
    auto const left_over = find_left_over(parts_);
    if (left_over.empty()) return {};
    std::size_t const others = left_over.size() - 1;
    print_error(formatted("note: left out {}{}, from an earlier job with more ranks",
                          files_[left_over[0]].string(),
                          others == 0 ? "" : " and " + counted(others, "other file")));
    std::vector<fs::path> kept;
    for (std::size_t index = 0; index < files_.size(); ++index) {
      if (!std::binary_search(left_over.begin(), left_over.end(), index)) {
        kept.push_back(files_[index]);
      }
    }
    return kept;
  }

 private:
  std::vector<fs::path> files_;
  std::vector<job_part> parts_;
};

}  // namespace

loaded_inputs load_together(std::vector<fs::path> const& inputs) {
  if (inputs.size() == 1) return {load(inputs[0], /*is_alone=*/true), {}, 0};
  loaded_inputs result;
  latest_files latest;
  read_ahead profiles{inputs};
  for (auto const& input : inputs) {
    profile next;
    try {
      next = profiles.next();
    } catch (std::exception const& error) {
      profiles.erase_progress();
      print_error(cause_of(error));
      ++result.failures;
      continue;
    }
    latest.add(input, next);
    if (next.ranks.empty() && !next.run.rank) {
      next.run.rank = static_cast<int>(result.sources.size());
      next.run.numbered = true;
    }
    add_to_job(result.whole, std::move(next));
    result.sources.resize(result.whole.ranks.size(), input.string());
  }
  profiles.erase_progress();
  auto const current = latest.without_left_overs();
  if (!current) return result;
  std::size_t const failures = std::exchange(result, {}).failures;
  result = load_together(*current);
  result.failures += failures;
  return result;
}

// Which job a rank is of shows only once all are known, and by then they are too many to have
// kept. So those files are read twice.
experiment load_jobs(std::vector<fs::path> const& inputs) {
  experiment jobs;
  std::vector<job_part> parts;
  std::vector<fs::path> part_files;
  latest_files latest;
  read_ahead profiles{inputs};
  for (auto const& input : inputs) {
    profile next = profiles.next();
    latest.add(input, next);
    if (inputs.size() == 1 || !is_part_of_a_job(next)) {
      jobs.push_back(without_rank_figures(std::move(next)));
    } else {
      parts.push_back(describe_part(next));
      part_files.push_back(input);
    }
  }
  profiles.erase_progress();
  if (auto const current = latest.without_left_overs()) return load_jobs(*current);
  for (auto const& positions : sort_into_jobs(parts)) {
    std::vector<fs::path> files;
    files.reserve(positions.size());
    for (std::size_t const position : positions) files.push_back(part_files[position]);
    read_ahead again{files};
    profile job = again.next();
    if (files.size() > 1) job = as_job(std::move(job));
    for (std::size_t left = files.size(); left > 1; --left) add_to_job(job, again.next());
    jobs.push_back(without_rank_figures(std::move(job)));
  }
  return jobs;
}

}  // namespace x3d2::prof
