#include "terminal/job_summary.hpp"

#include <map>

#include "formats/diagnostic_text.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "model/job_check.hpp"
#include "terminal/listing.hpp"
#include "terminal/run_settings.hpp"

namespace x3d2::prof {
namespace {

using ranks_by_text = std::map<std::string, std::vector<int>>;

std::string job_text(run_description const& run) {
  return formatted(
      "{}{}", run.job.empty() ? "a job" : "job " + run.job,
      run.world_size ? " of " + counted(static_cast<unsigned>(*run.world_size), "rank") : "");
}

}  // namespace

std::vector<std::string> job_warnings(std::vector<rank_profile> const& ranks,
                                      std::vector<std::string> const& sources) {
  constexpr std::size_t most_jobs_named = 4;
  job_check const check = check_job(ranks);
  auto const source = [&](std::size_t index) {
    return sources.empty() ? formatted("rank {}", ranks[index].run.rank.value_or(0))
                           : sources[index];
  };
  std::vector<std::string> found;
  if (check.jobs.size() > 1) {
    std::vector<std::string> jobs;
    for (std::size_t const index : check.jobs) {
      if (jobs.size() == most_jobs_named) break;
      jobs.push_back(formatted("{} is from {}", source(index), job_text(ranks[index].run)));
    }
    found.push_back(formatted("the files come from {} different jobs: {}.", check.jobs.size(),
                              joined(jobs, "; ")));
  } else if (auto const apart = check.began_after_ended) {
    found.push_back(
        formatted("the files seem to come from different jobs: {} began after {} ended.",
                  source(apart->first), source(apart->second)));
  } else if (check.other_command) {
    found.push_back(formatted("the files may come from different jobs: {} has another command.",
                              source(*check.other_command)));
  }
  if (check.numbered) {
    found.emplace_back("these profiles have no ranks, and are numbered in the order given.");
  }
  if (!check.repeated.empty()) {
    found.push_back("more than one profile for " + ranks_text(check.repeated) + ".");
  }
  if (!check.missing.empty()) found.push_back("missing ranks: " + runs_text(check.missing) + ".");
  return found;
}

void add_job_heading(page& out, profile const& job, std::vector<std::string> const& sources) {
  add_heading(out, job.run,
              counted(job.ranks.size(), "rank") + ", " + duration_text(job.run.duration_ns));
  ranks_by_text endings;
  for (auto const& each : job.ranks) {
    endings[ending_text(each.run.end)].push_back(each.run.rank.value_or(0));
  }
  for (auto const& [text, ranks] : endings) out.line(ranks_text(runs_in(ranks)) + ": " + text);
  for (auto const& warning : job_warnings(job.ranks, sources)) out.line("Warning: " + warning);
}

void add_rank_notes(page& out, profile const& job, view_options const& view) {
  ranks_by_text notes;
  for (auto const& note : sentences_of(job.notes)) notes.try_emplace(note);
  for (auto const& rank : job.ranks) {
    for (auto const& note : sentences_of(rank.notes))
      notes[note].push_back(rank.run.rank.value_or(0));
  }
  std::vector<std::string> lines;
  for (auto const& [text, ranks] : notes) {
    lines.push_back(ranks.empty() ? text : ranks_text(runs_in(ranks)) + ": " + text);
  }
  add_list(out, "Notes:", lines, view);
}

}  // namespace x3d2::prof
