#include "command/inputs.hpp"

#include <glob.h>

#include <algorithm>
#include <array>
#include <set>

#include "formats/numbers.hpp"
#include "formats/profile_json.hpp"
#include "formats/timeline_merge.hpp"
#include "live/live_layout.hpp"
#include "live/live_reader.hpp"
#include "nsight/report.hpp"
#include "system/launcher.hpp"
#include "terminal/printable.hpp"
#include "terminal/progress.hpp"

namespace x3d2::prof {
namespace {

fs::path without_live(fs::path name) {
  if (!name.has_filename()) name = name.parent_path();
  return name.extension() == ".live" ? name.replace_extension() : name;
}

bool run_exists(fs::path const& profile_name) {
  std::error_code unused;
  return fs::exists(profile_name, unused) || is_live_directory(live_path_of(profile_name));
}

// The runs whose profile or live folder matches a pattern, by the names of their profiles.
std::set<fs::path> runs_matching(std::string const& pattern) {
  std::set<fs::path> found;
  for (std::string const& each : {pattern, live_path_of(pattern).string()}) {
    glob_t matches{};
    if (glob(each.c_str(), 0, nullptr, &matches) != 0) continue;
    std::for_each_n(matches.gl_pathv, matches.gl_pathc,
                    [&](char const* path) { found.insert(without_live(path)); });
    globfree(&matches);
  }
  return found;
}

// The names that differ from a rank's own only in its number.
std::vector<fs::path> ranks_beside(fs::path const& profile_name) try {
  run_description const run = load(profile_name).run;
  if (!run.rank || !run.world_size) return {};
  std::string const name = profile_name, digits = std::to_string(*run.rank);
  auto const is_digit = [&](std::size_t place) {
    return place < name.size() && name[place] >= '0' && name[place] <= '9';
  };
  for (std::size_t place = name.size(); place-- > 0;) {
    std::size_t const after = place + digits.size();
    if (name.compare(place, digits.size(), digits) != 0 || is_digit(place - 1) || is_digit(after)) {
      continue;
    }
    constexpr int most_ranks = 1 << 20;
    std::vector<fs::path> found;
    for (int rank = 0; rank < std::min(*run.world_size, most_ranks); ++rank) {
      fs::path other = name.substr(0, place) + std::to_string(rank) + name.substr(after);
      if (run_exists(other)) found.push_back(std::move(other));
    }
    if (found.size() > 1) return found;
  }
  return {};
} catch (std::exception const&) {
  return {};  // Loading it again reports why.
}

// A job stores p.0.json and so on, and leaves the p.json of an earlier run in place.
void warn_of_newer_ranks(fs::path const& profile_name) {
  std::error_code missing, no_ranks;
  auto const stored = fs::last_write_time(profile_name, missing);
  auto const of_rank = fs::last_write_time(name_with_rank(profile_name, "0"), no_ranks);
  if (missing || no_ranks || of_rank <= stored) return;
  print_error(
      formatted("warning: {} is older than the ranks' files beside it. To read those, give {}.",
                profile_name.string(), name_with_rank(profile_name, "*")));
}

class input_list {
 public:
  void add_name(fs::path const& name) {
    std::error_code unused;  // Loading reports what matters.
    fs::path const profile_name = without_live(name);
    warn_of_newer_ranks(profile_name);
    std::size_t matches = 0;
    auto const add_all = [&](auto const& found) {
      for (auto const& path : found) add(path);
      matches += found.size();
    };
    if (fs::is_directory(name, unused) && name.extension() != ".live")
      add_all(live_folders_in(name));
    if (!run_exists(profile_name)) add_all(runs_matching(profile_name));
    if (!run_exists(profile_name) && matches == 0) {
      add_all(runs_matching(name_with_rank(profile_name, "[0-9]*")));
    }
    // Ranks that had time to store their profile have no live folder for a pattern to match.
    if (matches == 0 && profile_name != name && !has(profile_name))
      add_all(ranks_beside(profile_name));
    if (matches == 0)
      add(run_exists(profile_name) && !fs::is_regular_file(name, unused) ? profile_name : name);
  }

  std::vector<fs::path> paths;

 private:
  static std::set<fs::path> live_folders_in(fs::path const& folder) {
    std::set<fs::path> found;
    std::error_code unused;
    for (auto const& entry : fs::directory_iterator{folder, unused}) {
      bool const half_made = entry.path().filename().string().rfind(temporary_prefix, 0) == 0;
      if (is_live_directory(entry) && !half_made) found.insert(without_live(entry));
    }
    return found;
  }

  // A run has two while its live files last, and may lose one of them at any moment.
  static std::array<fs::path, 2> identities(fs::path const& path) {
    auto const identity = [](fs::path const& name) {
      std::error_code error;
      fs::path const resolved = fs::weakly_canonical(fs::absolute(name, error), error);
      return error ? name : resolved;
    };
    return {identity(path), identity(live_path_of(path))};
  }

  bool has(fs::path const& path) const {
    auto const [stored, live] = identities(path);
    return seen_.count(stored) + seen_.count(live) != 0;
  }

  void add(fs::path const& path) {
    auto const [stored, live] = identities(path);
    bool const new_as_stored = seen_.insert(stored).second;
    if (seen_.insert(live).second && new_as_stored) paths.push_back(path);
  }

  std::set<fs::path> seen_;
};

// Nothing if there are none, or if their run finishes and removes them meanwhile.
std::optional<profile> load_live(fs::path const& folder) {
  try {
    if (is_live_directory(folder)) return read_live(folder);
  } catch (std::exception const&) {
    if (is_live_directory(folder)) throw;
  }
  return {};
}

}  // namespace

std::vector<fs::path> resolve_inputs(std::vector<std::string> const& names) {
  input_list inputs;
  for (auto const& name : names) inputs.add_name(name);
  return std::move(inputs.paths);
}

profile load(fs::path const& path, bool is_alone) {
  if (nsight::type_of(path) != nsight::file_type::other) {
    progress shown;
    return nsight::read_report(path, [&](char const* task, std::size_t done, std::size_t total) {
      if (is_alone) shown.show(task, done, total);
    });
  }
  for (auto const& folder : {path, live_path_of(path)}) {
    if (auto live = load_live(folder)) return std::move(*live);
  }
  if (is_timeline(path)) {
    throw std::runtime_error{"cannot read " + path.string() + ": it is a timeline, not a profile"};
  }
  profile stored = read_profile(path);
  if (stored.run.end.how == ending::way::running && stored.ranks.empty()) {
    if (auto live = load_live(live_path_of(path))) return std::move(*live);  // It has just begun.
    throw std::runtime_error{"cannot read " + path.string() + ": its run has not finished, and " +
                             live_path_of(path).string() + " is missing or on another machine"};
  }
  if (std::error_code unused; fs::is_symlink(live_path_of(path), unused)) {
    stored.note({diagnostic::from_an_earlier_run});
  }
  return stored;
}

}  // namespace x3d2::prof
