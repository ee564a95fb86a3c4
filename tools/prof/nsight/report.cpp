#include "nsight/report.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "formats/json_text.hpp"
#include "formats/numbers.hpp"
#include "model/job.hpp"
#include "model/work.hpp"
#include "nsight/export.hpp"
#include "nsight/process_profile.hpp"
#include "system/launcher.hpp"

namespace x3d2::prof::nsight {
namespace {

bool begins_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

// A new major version may give the same columns another meaning.
void check_schema(database const& from) {
  constexpr int newest_major = 3;
  if (!from.has("StringIds")) {
    throw std::runtime_error{"it is an SQLite file, but no export of Nsight Systems"};
  }
  for (char const* table : {"META_DATA_EXPORT", "EXPORT_META_DATA"}) {
    from.read(table, {"name", "value"}, [&](database::row const& each) {
      if (each.text(0) != "EXPORT_SCHEMA_VERSION" || each.integer(1) <= newest_major) return;
      throw std::runtime_error{
          formatted("its schema, {}, is unknown to this x3d2-prof, which reads those up to {}.x",
                    each.text(1), newest_major)};
    });
  }
}

// An export holds the run's whole environment. Two numbers are all that is taken from it.
run_description describe(database const& from) {
  run_description run;
  run.end.how = ending::way::unrecorded;
  std::string variables;
  from.read("META_DATA_CAPTURE", {"name", "value"}, [&](database::row const& each) {
    std::string value{each.text(1)};
    if (each.text(0) == "PROCESS_0:ENVIRONMENT_VARIABLE") {
      value.erase(std::remove(value.begin(), value.end(), '"'), value.end());
      variables += value + '\n';
    } else if (each.text(0) == "PROCESS_0:COMMAND" ||
               begins_with(each.text(0), "PROCESS_0:ARGUMENT_")) {
      run.command.push_back(valid_utf8(value));
    }
  });
  from.read("TARGET_INFO_SYSTEM_ENV", {"name", "value"}, [&](database::row const& each) {
    std::string value{each.text(1)};
    if (each.text(0) == "Hostname") run.host = valid_utf8(value);
    if (each.text(0) != "DeviceEnvironment") return;
    std::replace(value.begin(), value.end(), ';', '\n');
    variables += value + '\n';
  });
  placement const place = placement_from(variables);
  run.rank = place.rank;
  run.world_size = place.world_size;
  from.read("TARGET_INFO_SESSION_START_TIME", {"utcEpochNs"}, [&](database::row const& each) {
    if (each.integer(0) > 0) run.start_unix_ns = each.integer(0);
  });
  from.read("DIAGNOSTIC_EVENT", {"text"}, [&](database::row const& each) {
    run.incomplete |= begins_with(each.text(0), "Error when processing events");
  });
  return run;
}

// Unless nsys traced MPI, it does not know which of a launcher's processes is which rank. Returns
// whether they had to be numbered.
bool number_processes(report_events& events, std::vector<std::string> const& command) {
  std::set<std::string> const launchers{"mpirun", "mpiexec", "srun", "torchrun"};
  bool const is_launcher = !command.empty() && launchers.count(fs::path{command[0]}.stem()) != 0;
  std::vector<process_events*> with_ranges, with_work;
  for (auto& [id, process] : events.processes) {
    if (process.rank) return false;
    if (!process.work.empty()) with_work.push_back(&process);
    if (is_launcher && !process.spans.empty()) with_ranges.push_back(&process);
  }
  auto const& ranks = with_work.size() > 1 ? with_work : with_ranges;
  if (ranks.size() < 2) return false;
  for (std::size_t index = 0; index < ranks.size(); ++index) {
    ranks[index]->rank = static_cast<int>(index);
  }
  return true;
}

profile read_export(database const& from, progress_sink const& tell) {
  check_schema(from);
  profile whole;
  run_description& run = whole.run;
  run = describe(from);
  report_events events = read_events(from, tell);
  run.duration_ns = events.duration_ns;
  bool const numbered = number_processes(events, run.command);
  if (run.command.empty()) run.command = {"(unknown command)"};

  std::size_t spans = 0, done = 0, ranks = 0;
  for (auto const& [id, process] : events.processes) {
    spans += process.spans.size();
    ranks += process.rank.has_value();
  }
  // With several ranks, the environment is their launcher's.
  if (ranks > 1) run.rank = run.world_size = std::nullopt;
  for (auto& [id, process] : events.processes) {
    std::optional<int> const rank = process.rank;
    profile one = profile_of(std::move(process), events.names, [&] {
      if (++done % 4096 == 0) tell("Analysing the report", done, spans);
    });
    run.gpu |= one.run.gpu;
    run.mpi |= has_mpi_calls(one.tree);
    if (rank && ranks == 1) run.rank = rank;
    if (rank && ranks > 1) {
      one.run.rank = rank;
      one = as_job(std::move(one));
    }
    add_measurements(whole, std::move(one));
  }
  join_equal_ranks(whole);
  keep_largest(whole.memory);
  for (rank_profile& each : whole.ranks) {
    std::optional<int> const number = each.run.rank;
    each.run = run;
    each.run.rank = number;
    each.run.numbered = numbered;
  }
  if (run.incomplete) whole.note({diagnostic::report_has_errors});
  return whole;
}

}  // namespace

profile read_report(fs::path const& path, progress_sink const& tell) {
  try {
    bool const is_export = type_of(path) == file_type::database;
    return read_export(is_export ? database{path} : export_report(path, tell), tell);
  } catch (std::exception const& error) {
    throw std::runtime_error{"cannot read " + path.string() + ": " + cause_of(error)};
  }
}

}  // namespace x3d2::prof::nsight
