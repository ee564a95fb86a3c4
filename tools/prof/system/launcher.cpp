#include "system/launcher.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <functional>
#include <stdexcept>

#include <x3d2/nvtx/detail/settings/filter.hpp>
#include <x3d2/nvtx/detail/settings/switch_value.hpp>

#include "common/clock.hpp"
#include "system/files.hpp"

namespace x3d2::prof {
namespace {

class environment {
 public:
  explicit environment(std::function<std::string_view(char const*)> find)
      : find_{std::move(find)} {}

  std::string text(char const* name) const {
    std::string value{find_(name)};
    value.erase(value.find_last_not_of(" \t\r\n") + 1);
    return value.erase(0, value.find_first_not_of(" \t\r\n"));
  }

  std::string first_of(std::initializer_list<char const*> names) const {
    for (char const* name : names) {
      if (std::string value = text(name); !value.empty()) return value;
    }
    return "";
  }

  std::optional<int> number_if_any(char const* name) const {
    std::string const digits = text(name);
    int value = 0;
    auto const [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc{} || *end != '\0' || value < 0) return {};
    return value;
  }

  std::optional<int> number(char const* name) const {
    auto const value = number_if_any(name);
    if (value || text(name).empty()) return value;
    throw std::runtime_error{name + (" must be a whole number, but is '" + text(name)) + "'"};
  }

 private:
  std::function<std::string_view(char const*)> find_;
};

environment own_environment() {
  return environment{[](char const* name) {
    char const* const value = std::getenv(name);
    return std::string_view{value ? value : ""};
  }};
}

std::string scheduler_job(environment const& from) {
  return from.first_of({"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"});
}

// The innermost launcher decides. An outer one's variables describe the inner one's own processes.
placement read_placement(environment const& from) {
  auto const placed = [&](std::optional<int> rank, std::optional<int> size,
                          std::string const& step) {
    std::string const job = scheduler_job(from);
    return placement{job + (job.empty() || step.empty() ? "" : ".") + step, rank, size};
  };
  std::string const slurm_step = from.text("SLURM_STEP_ID");
  auto const slurm_tasks = [&] {
    auto const in_step = from.number("SLURM_STEP_NUM_TASKS");
    return in_step ? in_step : from.number("SLURM_NTASKS");
  };

  // Other tools and users' scripts set these plain names too, so only torchrun's own come first.
  auto const worker = from.number_if_any("RANK"), workers = from.number_if_any("WORLD_SIZE");
  bool const is_worker = worker && workers > 1 && from.number_if_any("LOCAL_RANK");
  if (std::string const run = from.text("TORCHELASTIC_RUN_ID"); is_worker && !run.empty()) {
    return placed(worker, workers, run == "none" ? slurm_step : run);
  }
  if (auto const rank = from.number("OMPI_COMM_WORLD_RANK")) {
    return placed(rank, from.number("OMPI_COMM_WORLD_SIZE"),
                  from.first_of({"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid"}));
  }
  if (auto const rank = from.number("PMI_RANK")) {
    auto const size = from.text("PMI_SIZE").empty() ? slurm_tasks() : from.number("PMI_SIZE");
    // srun sets it as well, even for a shell.
    if (size == 1 && slurm_tasks() == 1) return placed({}, {}, slurm_step);
    return placed(rank, size, slurm_step.empty() ? from.text("PMI_JOBID") : slurm_step);
  }
  if (is_worker) return placed(worker, workers, slurm_step);

  if (auto const rank = from.number("MV2_COMM_WORLD_RANK")) {
    return placed(rank, from.number("MV2_COMM_WORLD_SIZE"), slurm_step);
  }
  if (auto const rank = from.number("FLUX_TASK_RANK")) {
    auto const size = from.number("FLUX_JOB_SIZE");
    return size == 1 ? placed({}, {}, from.text("FLUX_JOB_ID"))
                     : placed(rank, size, from.text("FLUX_JOB_ID"));
  }

  // A batch script is given task number 0, and so is the shell of `srun --pty bash`.
  bool const batch_script = slurm_step.empty() && from.text("ENVIRONMENT") == "BATCH";
  if (auto const rank = batch_script ? std::nullopt : from.number("SLURM_PROCID")) {
    return slurm_tasks() == 1 ? placed({}, {}, slurm_step)
                              : placed(rank, slurm_tasks(), slurm_step);
  }
  if (auto const rank = from.number("PMIX_RANK")) {
    return placed(rank, {}, from.text("PMIX_NAMESPACE"));
  }
  // Slurm and Flux set it too on a Cray, and know the job's size.
  auto const rank = from.number("PALS_RANKID");
  return placed(rank, {}, rank ? from.text("PALS_APID") : "");
}

environment stored_environment(std::string_view variables) {
  return environment{[lines = '\n' + std::string{variables}](char const* name) {
    std::string const start = '\n' + std::string{name} + '=';
    std::size_t const found = lines.find(start);
    if (found == std::string::npos) return std::string_view{};
    std::string_view const rest = std::string_view{lines}.substr(found + start.size());
    return rest.substr(0, rest.find('\n'));
  }};
}

// The scheduler's id, as in its own file names, or else the launcher's.
std::string job_for_file_name(run_description const& run) {
  std::string id = scheduler_job(own_environment());
  if (id.empty()) id = run.job.empty() ? "0" : run.job;
  std::replace(id.begin(), id.end(), '/', '_');
  return id;
}

}  // namespace

bool was_spawned(std::string_view variables) {
  environment const from = stored_environment(variables);
  return !from.text("OMPI_PARENT_PORT").empty() || from.text("PMI_SPAWNED") == "1";
}

placement placement_from(std::string_view variables) try {
  return was_spawned(variables) ? placement{} : read_placement(stored_environment(variables));
} catch (std::runtime_error const&) {
  return {};
}

run_description describe_run(std::vector<std::string> command) {
  run_description run;
  run.command = std::move(command);
  environment const from = own_environment();
  static_cast<placement&>(run) = read_placement(from);
  std::array<char, 256> text{};
  gethostname(text.data(), text.size() - 1);
  run.host = text.data();
  run.start_unix_ns = static_cast<std::int64_t>(read_clock(CLOCK_REALTIME));
  run.filter = from.text("X3D2_NVTX_FILTER");
  if (nvtx::detail::check_filter(run.filter).fault) run.filter.clear();  // It is ignored.
  run.switched_off = nvtx::detail::means_off(from.text("X3D2_NVTX"));
  return run;
}

std::string output_name(std::string const& pattern, run_description const& run) {
  std::string name;
  bool unique = false;  // A host is not enough: it may hold several ranks.
  for (std::size_t index = 0; index < pattern.size(); ++index) {
    char const code = pattern[index] == '%' ? pattern[index + 1] : '\0';
    if (code == 'r' || code == 'j' || code == 'h' || code == 'p' || code == '%') ++index;
    unique |= code == 'r' || code == 'p';
    name += code == 'r'   ? std::to_string(run.rank.value_or(0))
            : code == 'p' ? std::to_string(getpid())
            : code == 'j' ? job_for_file_name(run)
            : code == 'h' ? run.host
                          : pattern.substr(index, 1);
  }
  if (name.empty() || unique || !run.rank || is_stream(name)) return name;
  if (std::error_code unused; fs::is_directory(name, unused)) return name;  // Refused later.
  return name_with_rank(name, std::to_string(*run.rank));
}

std::string name_with_rank(std::string const& name, std::string const& rank) {
  fs::path path{name};
  return path.replace_extension('.' + rank + path.extension().string()).string();
}

}  // namespace x3d2::prof
