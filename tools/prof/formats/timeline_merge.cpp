#include "formats/timeline_merge.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <fstream>
#include <map>
#include <set>

#include <nlohmann/json.hpp>

#include "formats/numbers.hpp"
#include "formats/timeline.hpp"

namespace x3d2::prof {
namespace {

using nlohmann::ordered_json;

constexpr std::string_view merged_mark = R"("merged":true)";

[[noreturn]] void refuse(fs::path const& path, std::string const& reason) {
  throw std::runtime_error{"cannot merge " + path.string() + ": " + reason};
}

using event_taker = std::function<void(ordered_json&)>;

// The quick way, for the one event a line that x3d2-prof writes.
void read_lines(fs::path const& path, std::istream& file, std::string_view wanted,
                event_taker const& take) {
  std::string line;
  std::getline(file, line);
  for (std::uint64_t number = 2; std::getline(file, line); ++number) {
    line.erase(line.find_last_not_of(",] \r") + 1);
    if (line.empty() || line.find(wanted) == std::string::npos) continue;
    try {
      ordered_json event = ordered_json::parse(line);
      take(event);
    } catch (ordered_json::exception const&) {
      if (!file.eof()) refuse(path, formatted("its line {} is damaged", number));
    }
  }
}

void read_any_layout(fs::path const& path, std::istream& file, event_taker const& take) {
  char separator = 0;
  for (std::uint64_t number = 1; file >> separator && separator != ']'; ++number) {
    try {
      ordered_json event;
      file >> event;
      if (number > 1) take(event);
    } catch (ordered_json::exception const&) {
      if (!file.eof()) refuse(path, formatted("its event {} is damaged", number));
    }
  }
}

// Calls `take` with the events after the first. It may skip those that lack the text `wanted`.
void read_events(fs::path const& path, std::string_view wanted, event_taker const& take) {
  std::ifstream file{path};
  if (!file) fail_on("cannot read", path);
  std::string const first_line = std::string{timeline_start} + ",\n";
  if (read_start_of(path, first_line.size()) == first_line) {
    read_lines(path, file, wanted, take);
  } else {
    read_any_layout(path, file, take);
  }
  if (file.bad()) fail_on("cannot read", path);
}

// Holds the first two events, however they are indented.
std::string start_without_blanks(fs::path const& path) {
  constexpr std::size_t enough_bytes = 1024;
  std::string text = read_start_of(path, enough_bytes);
  auto const is_blank = [](unsigned char letter) { return std::isspace(letter) != 0; };
  text.erase(std::remove_if(text.begin(), text.end(), is_blank), text.end());
  return text;
}

double nanoseconds(ordered_json const& microseconds) {
  return std::round(1000 * microseconds.get<double>());
}

// Maps one timeline's times to the time of day.
struct clock_fit {
  std::int64_t unix_ns = 0;  ///< At its time `own_ns`.
  double own_ns = 0, rate = 1;

  double ns_since(std::int64_t origin_unix_ns, double own) const {
    return std::round(static_cast<double>(unix_ns - origin_unix_ns) + (own - own_ns) * rate);
  }
};

clock_fit fit_clock(fs::path const& path) {
  // Calibration is never this far out, so the time of day was set during the run.
  constexpr double largest_drift = 1e-3;
  std::optional<clock_fit> fit;
  read_events(path, clock_event_name, [&](ordered_json& event) {
    if (event.at("ph") != "M" || event.at("name") != clock_event_name) return;
    std::string const digits = event.at("args").at("unix_ns");
    clock_fit const reading{std::max(std::strtoll(digits.c_str(), nullptr, 10), 0LL),
                            nanoseconds(event.at("ts"))};
    if (!fit) fit = reading;
    double const rate =
        static_cast<double>(reading.unix_ns - fit->unix_ns) / (reading.own_ns - fit->own_ns);
    if (std::abs(rate - 1) < largest_drift) fit->rate = rate;
  });
  if (!fit) refuse(path, "it does not say when it began; record it again with this x3d2-prof");
  return *fit;
}

// Processes on different hosts may have the same id. The later one then gets a new one.
class process_ids {
 public:
  void begin_file() { of_file_.clear(); }

  std::int64_t operator()(std::int64_t own) {
    auto const [found, added] = of_file_.try_emplace(own, own);
    while (added && !taken_.insert(found->second).second) found->second = ++last_made_;
    return found->second;
  }

 private:
  std::map<std::int64_t, std::int64_t> of_file_;
  std::set<std::int64_t> taken_;
  std::int64_t last_made_ = 1 << 30;  // Above every real id, and every track of ours.
};

void move_in_time(ordered_json& event, clock_fit const& clock, std::int64_t origin_unix_ns) {
  double const own = nanoseconds(event.at("ts"));
  double const begin = std::max(clock.ns_since(origin_unix_ns, own), 0.0);
  event["ts"] = begin / 1000;
  // Both ends are moved alike, so that slices that nested still do.
  if (auto const length = event.find("dur"); length != event.end()) {
    double const end = clock.ns_since(origin_unix_ns, own + nanoseconds(*length));
    *length = std::max(end - begin, 0.0) / 1000;
  }
}

}  // namespace

bool is_timeline(fs::path const& path) {
  std::string const start = start_without_blanks(path);
  return start.rfind("[{", 0) == 0 &&
         start.find(R"("name":"process_labels")") < timeline_start.size();
}

bool is_merged_timeline(fs::path const& path) {
  constexpr std::size_t first_two_events = 200;
  return is_timeline(path) && start_without_blanks(path).find(merged_mark) < first_two_events;
}

void merge_timelines(std::vector<fs::path> const& inputs, fs::path const& output,
                     std::function<void()> const& after_each) {
  constexpr std::size_t piece_bytes = 256U << 10;
  std::vector<clock_fit> clocks;
  std::int64_t origin_unix_ns = INT64_MAX;
  for (auto const& path : inputs) {
    clock_fit const& clock = clocks.emplace_back(fit_clock(path));
    origin_unix_ns =
        std::min<std::int64_t>(origin_unix_ns, clock.unix_ns - std::llround(clock.own_ns));
  }
  replace_file(output, [&](text_sink const& sink) {
    std::string text{timeline_start};
    text += formatted(
        ",\n"
        R"({{"ph":"M","name":"{}","pid":0,"tid":0,"ts":0,"args":{{"unix_ns":"{}",{}}}}})",
        clock_event_name, origin_unix_ns, merged_mark);
    process_ids ids;
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      ids.begin_file();
      read_events(inputs[index], "", [&](ordered_json& event) {
        bool const is_metadata = event.at("ph") == "M";
        if (is_metadata && event.at("name") == clock_event_name) return;
        if (!is_metadata) move_in_time(event, clocks[index], origin_unix_ns);
        event["pid"] = ids(event.at("pid"));
        (text += ",\n") += event.dump();
        if (text.size() > piece_bytes) sink(std::exchange(text, {}));
      });
      after_each();
    }
    sink(text += "\n]\n");
  });
}

}  // namespace x3d2::prof
