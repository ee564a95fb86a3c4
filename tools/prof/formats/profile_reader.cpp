// Reads the stored form of a profile. Nothing in it is trusted.
#include <algorithm>
#include <ctime>
#include <limits>
#include <set>
#include <stdexcept>

#include <nlohmann/json.hpp>

#include "formats/course_text.hpp"
#include "formats/histogram_text.hpp"
#include "formats/numbers.hpp"
#include "formats/profile_json.hpp"
#include "formats/profile_schema.hpp"
#include "model/job.hpp"

namespace x3d2::prof {
namespace {

using json = nlohmann::json;

void require(bool condition, char const* otherwise) {
  if (!condition) throw std::runtime_error{std::string{"it is damaged: "} + otherwise};
}

template <class Number = std::uint64_t>
Number natural(json const& value) {
  require(value.is_number_unsigned() &&
              value.get<std::uint64_t>() <= std::uint64_t{std::numeric_limits<Number>::max()},
          "a count or a time is not a whole number in range");
  return value.get<Number>();
}

template <class Number = std::uint64_t>
std::optional<Number> optional_natural(json const& object, char const* key) {
  auto const found = object.find(key);
  if (found == object.end() || found->is_null()) return {};
  return natural<Number>(*found);
}

double read_real(json const& value) {
  return value.is_string() ? std::strtod(value.get<std::string>().c_str(), nullptr)
                           : value.get<double>();
}

json const& list(json const& object, char const* key) {
  static json const empty = json::array();
  auto const found = object.find(key);
  require(found == object.end() || found->is_array(), "a list is not an array");
  return found == object.end() ? empty : *found;
}

template <class Enum, std::size_t Size>
std::optional<Enum> known_word(std::array<char const*, Size> const& words, std::string_view word) {
  auto const found = std::find(words.begin(), words.end(), word);
  if (found == words.end()) return {};
  return static_cast<Enum>(found - words.begin());
}

call_path read_path(json const& object, char const* key = "path") {
  json const& domains = list(object, "domains");
  call_path path;
  path.reserve(list(object, key).size());
  for (json const& name : list(object, key)) {
    path.push_back({domains.empty() ? "" : domains.at(path.size()).get<std::string>(),
                    name.get<std::string>()});
  }
  return path;
}

thread_id read_thread(json const& object) {
  return {natural<std::int64_t>(object.at("pid")), natural<std::int64_t>(object.at("tid")),
          object.value("thread", ""), optional_natural<int>(object, "rank")};
}

template <class Owner, std::size_t Size>
Owner read_figures(json const& object, char const* key,
                   std::array<figure<Owner>, Size> const& figures) {
  Owner read{};
  auto const found = object.find(key);
  if (found == object.end()) return read;
  for (auto const& each : figures) {
    read.*each.member = each.stored_if_zero ? natural(found->at(each.key))
                                            : optional_natural(*found, each.key).value_or(0);
  }
  return read;
}

main_thread_time read_main_thread(json const& object) {
  auto const found = object.find("main_thread");
  if (found == object.end()) return {};
  return {
      natural(found->at("outside_mpi_ns")), natural(found->at("outside_ranges_ns")),
      natural(found->at("queued_ns")),      natural(found->at("probes")),
      natural(found->at("probe_ns")),       read_figures(*found, "pauses", schema::pause_figures)};
}

std::vector<diagnostic> read_notes(json const& object) {
  std::vector<diagnostic> notes;
  for (json const& each : list(object, "notes")) {
    notes.push_back({diagnostic::worded, 0, each.get<std::string>()});
  }
  return notes;
}

memory_peak read_memory_peak(json const& object) {
  return {natural<std::int64_t>(object.at("pid")), optional_natural<int>(object, "rank"),
          optional_natural(object, "host_bytes").value_or(0),
          optional_natural(object, "gpu_bytes").value_or(0)};
}

source_frame read_frame(json const& object) {
  return {object.value("function", ""), object.value("file", ""),
          optional_natural<std::uint32_t>(object, "line").value_or(0)};
}

code_location read_location(json const& object) {
  code_location location{object.at("module").get<std::string>(), {}};
  if (object.contains("function") || object.contains("line") || object.contains("inlined_into")) {
    location.frames.push_back(read_frame(object));
  }
  for (json const& each : list(object, "inlined_into")) location.frames.push_back(read_frame(each));
  return location;
}

statistics read_statistics(json const& object, bool timed) {
  statistics measured;
  measured.count = natural(object.at("count"));
  if (timed) {
    measured.total_ns = natural(object.at("total_ns"));
    measured.min_ns = natural(object.at("min_ns"));
    measured.max_ns = natural(object.at("max_ns"));
    measured.squares = object.value("squares_ns2", 0.0);
  }
  measured.self_ns = optional_natural(object, "self_ns").value_or(0);
  for (auto const [key, figure] : schema::optional_figures) {
    measured.*figure = optional_natural(object, key).value_or(0);
  }
  if (auto const found = object.find("histogram"); found != object.end()) {
    auto durations = parse_histogram(found->get_ref<std::string const&>());
    require(durations.has_value(), "a histogram is malformed");
    measured.durations = std::move(*durations);
  }
  if (auto const found = object.find("course"); found != object.end()) {
    auto over_time = parse_course(found->get_ref<std::string const&>());
    require(over_time.has_value(), "a course is malformed");
    measured.over_time = std::move(*over_time);
  }
  if (auto const found = object.find("values"); found != object.end()) {
    measured.payload = {natural(found->at("count")),  read_real(found->at("sum")),
                        read_real(found->at("min")),  read_real(found->at("max")),
                        read_real(found->at("last")), 0};
    auto const common = known_word<unit>(schema::unit_names, found->value("unit", ""));
    measured.units.add(common.value_or(unit::none));
  }
  measured.paused = read_figures(object, "pauses", schema::pause_figures);
  measured.gpu = read_figures(object, "gpu", gpu_figures);
  for (json const& each : list(object, "categories")) {
    category const which{natural<std::uint32_t>(each.at("id")), each.value("name", "")};
    measured.categories[which] = {natural(each.at("count")), natural(each.at("total_ns"))};
  }
  return measured;
}

std::optional<std::int64_t> read_start(json const& object) {
  if (auto const exact = optional_natural<std::int64_t>(object, "start_unix_ns")) return exact;
  constexpr std::int64_t ns_per_second = 1'000'000'000;
  std::tm parts{};
  if (!strptime(object.value("start", "").c_str(), schema::start_format, &parts)) return {};
  return std::clamp<std::int64_t>(timegm(&parts), 0, INT64_MAX / ns_per_second) * ns_per_second;
}

run_description read_run(json const& object) {
  run_description run;
  for (auto const& [key, text] : {std::pair{"job", &run.job},
                                  {"host", &run.host},
                                  {"filter", &run.filter},
                                  {"capture", &run.capture}}) {
    *text = object.value(key, "");
  }
  run.rank = optional_natural<int>(object, "rank");
  run.world_size = optional_natural<int>(object, "world_size");
  run.start_unix_ns = read_start(object);
  run.command = object.at("command").get<std::vector<std::string>>();
  run.user_notes = object.value("user_notes", run.user_notes);
  run.duration_ns = natural(object.at("duration_ns"));
  run.cpu_ns = optional_natural(object, "cpu_ns").value_or(0);
  run.scheduled = {optional_natural(object, "running_ns").value_or(0),
                   optional_natural(object, "queued_ns").value_or(0)};
  run.window_ns = optional_natural(object, "window_ns");
  run.range_cost_ns = optional_natural(object, "range_cost_ns").value_or(0);
  run.switched_off = object.value("switched_off", false);
  run.gpu = object.value("gpu", false);
  for (auto const [key, flag] : schema::optional_flags) run.*flag = object.value(key, false);
  json const& end = object.at("end");
  auto const how = known_word<ending::way>(schema::ending_names, end.at("how").get<std::string>());
  run.end = {how.value_or(ending::way::vanished), end.value("status", end.value("signal", 0))};
  return run;
}

// Takes each object of a list as soon as it is parsed, and has the parser drop it: a tree of the
// whole text would take several times the memory of the text.
class profile_reader {
 public:
  profile read(std::string_view text) {
    json const object =
        json::parse(text, [this](int depth, json::parse_event_t event, json& value) {
          return keep(depth, event, value);
        });
    check_version(object);
    if (damage_) std::rethrow_exception(damage_);
    for (char const* key : {"ranges", "marks", "counters", "gpu_work", "open", "unbalanced",
                            "threads", "work_by_thread", "samples", "stacks", "stack_functions",
                            "samples_by_thread", "peak_memory", "ranks"}) {
      require(list(object, key).empty(), "a row is not an object");
    }
    result_.run = read_run(object);
    result_.main_thread = read_main_thread(object);
    result_.gpu = read_figures(object, "gpu_time", use_figures);
    result_.gpu.no_range = read_figures(object, "gpu_in_no_range", gpu_figures);
    apply_sample_period(optional_natural(object, "sample_period_ns").value_or(0));
    result_.notes = read_notes(object);
    for (auto const& note : result_.notes) {
      result_.run.incomplete |= note.subject.rfind(schema::incomplete_note, 0) == 0;
    }
    for (auto const& name : unknown_kinds_) result_.note({diagnostic::unknown_kind, 0, name});
    return std::move(result_);
  }

 private:
  static void check_version(json const& object) {
    auto const found = object.find("version");
    auto const stated = found != object.end() && found->is_number_unsigned() ? natural(*found) : 0;
    if (stated > schema::version) {
      throw std::runtime_error{
          formatted("it is of version {}, from a newer x3d2-prof; this one reads version {}",
                    stated, schema::version)};
    }
    if (stated != schema::version || !object.contains("ranges")) {
      throw std::runtime_error{"it is not a profile from x3d2-prof"};
    }
  }

  bool keep(int depth, json::parse_event_t event, json const& value) {
    if (event == json::parse_event_t::key && depth == 1) section_ = value.get<std::string>();
    if (event == json::parse_event_t::key && depth == 3 && section_ == "ranks") {
      rank_section_ = value.get<std::string>();
    }
    if (event != json::parse_event_t::object_end) return true;
    bool const in_rank = depth == 4 && section_ == "ranks";
    if (depth != 2 && !in_rank) return true;
    // What looks like damage may be a newer version's way, and the version may be yet to come.
    try {
      if (in_rank) {
        if (is_row_section(rank_section_)) read_row(value, rank_tree_);
      } else {
        read_item(value);
      }
    } catch (std::bad_alloc const&) {
      throw;
    } catch (std::exception const&) {
      if (!damage_) damage_ = std::current_exception();
    }
    return false;
  }

  static bool is_row_section(std::string_view key) {
    return known_word<std::size_t>(schema::row_sections, key).has_value();
  }

  void read_item(json const& object) {
    if (is_row_section(section_)) read_row(object, result_.tree);
    if (section_ == "open") read_open(object);
    if (section_ == "unbalanced") read_imbalance(object);
    if (section_ == "threads") read_thread_spread(object);
    if (section_ == "work_by_thread") read_thread_work(object);
    if (section_ == "samples") read_sample(object);
    if (section_ == "stacks") read_stack(object);
    if (section_ == "samples_by_thread") read_thread_part(object);
    if (section_ == "stack_functions") {
      functions_.emplace_back(object.at("module").get<std::string>(), object.value("function", ""));
    }
    if (section_ == "peak_memory") result_.memory.push_back(read_memory_peak(object));
    if (section_ == "ranks") read_rank(object);
  }

  std::optional<kind> read_kind(json const& object) {
    auto const& name = object.at("kind").get_ref<std::string const&>();
    auto const of = known_word<kind>(schema::kind_names, name);
    if (!of) unknown_kinds_.insert(name);
    return of;
  }

  void read_row(json const& object, row_tree& tree) {
    auto const of = read_kind(object);
    if (!of) return;
    std::size_t index = row_tree::root;
    for (label const& each : read_path(object)) index = tree.find_or_add(index, *of, each);
    require(index != row_tree::root, "a path is empty");
    auto& row = tree.rows[index];
    require(row.measured.count == 0, "a path is listed twice");
    row.measured = read_statistics(object, is_range(*of) || is_gpu_work(*of));
    row.file = object.value("file", "");
    row.line = optional_natural<std::uint32_t>(object, "line").value_or(0);
    for (json const& each : list(object, "launched")) {
      auto const work = read_kind(each);
      if (!work) continue;
      row.launched.add(
          {each.at("name").get<std::string>(), *work, each.value("other_threads", false)},
          {natural(each.at("count")), natural(each.at("total_ns"))});
    }
  }

  void read_open(json const& object) {
    auto const of = read_kind(object);
    if (!of) return;
    open_ranges open{read_thread(object), *of, read_path(object), {}};
    for (json const& age : list(object, "ages_ns")) open.ages_ns.push_back(natural(age));
    open.repeats = optional_natural(object, "repeats").value_or(0);
    require(!open.path.empty() && open.ages_ns.size() == open.path.size(),
            "an open range lacks its age");
    result_.open.push_back(std::move(open));
  }

  void read_imbalance(json const& object) {
    auto const fault = object.at("fault").get<std::string>();
    if (fault != "surplus_pop" && fault != "unclosed") {
      unknown_kinds_.insert(fault);
      return;
    }
    result_.imbalances.push_back({fault == "surplus_pop", read_thread(object), read_path(object),
                                  object.value("domain", ""), natural(object.at("count"))});
  }

  void read_thread_spread(json const& object) {
    auto const read_time = [](json const& of) {
      return work_shares::time{natural(of.at("work_ns")), natural(of.at("undisturbed_ns")),
                               optional_natural(of, "computing_ns").value_or(0), 0, 0};
    };
    call_path const path = read_path(object);
    json const& slowest = object.at("slowest");
    work_shares const shares{natural(object.at("threads")), read_time(object), read_time(slowest),
                             natural(object.at("least_undisturbed_ns")),
                             optional_natural(object, "least_computing_ns").value_or(0)};
    require(path.size() == 1 && shares.threads >= 2, "a row of threads compares nothing");
    result_.threads[path[0]] = {shares, read_thread(slowest),
                                optional_natural(slowest, "left_later_ns")};
  }

  void read_thread_work(json const& object) {
    thread_work thread{read_thread(object)};
    std::size_t place = 0;
    for (label const& name : read_path(object, "names")) {
      thread.work_ns[name] = natural(list(object, "work_ns").at(place++));
    }
    add_threads(result_.work_by_thread, {std::move(thread)});
  }

  void read_sample(json const& object) {
    auto const entry = object.find("entered_from");
    code_location location = read_location(entry == object.end() ? object : *entry);
    location.system_time = entry != object.end();
    result_.samples.ranges[read_range(object)][location] += natural(object.at("count"));
  }

  static sampled_range read_range(json const& object) {
    return {read_path(object), object.value("other_threads", false)};
  }

  // Rows name their functions by place in a list that may come after them.
  template <class Key>
  struct unresolved {
    Key key;
    std::vector<std::size_t> functions;
    std::uint64_t count;
  };

  void read_stack(json const& object) {
    stacks_.push_back({{read_range(object),
                        {},
                        object.value("system_time", false),
                        object.value("cut_short", false)},
                       {},
                       natural(object.at("count"))});
    for (json const& place : list(object, "functions")) {
      stacks_.back().functions.push_back(natural(place));
    }
    require(!stacks_.back().functions.empty(), "a stack is empty");
  }

  void read_thread_part(json const& object) {
    auto const name = object.at("activity").get<std::string>();
    auto const doing = known_word<activity>(activity_names, name);
    if (!doing) return static_cast<void>(unknown_kinds_.insert(name));
    thread_id const of = read_thread(object);
    thread_parts_.push_back(
        {{{of.rank, of.process, of.thread, of.name}, {read_range(object), *doing}},
         {},
         natural(object.at("count"))});
    if (auto const place = optional_natural(object, "function")) {
      thread_parts_.back().functions.push_back(*place);
    }
  }

  sampled_function const& function_at(std::size_t place) const {
    require(place < functions_.size(), "a sample names a function that is not listed");
    return functions_[place];
  }

  // The period may come after the rows, which until now hold counts.
  void apply_sample_period(std::uint64_t period_ns) {
    result_.samples.period_ns = period_ns;
    auto const ns_of = [&](std::uint64_t count) {
      require(period_ns != 0, "its samples have no period");
      require(!__builtin_mul_overflow(count, period_ns, &count),
              "a count of samples is out of range");
      return count;
    };
    for (auto& [range, times] : result_.samples.ranges) {
      for (auto& [location, ns] : times) ns = ns_of(ns);
    }
    for (auto& [stack, places, count] : stacks_) {
      for (std::size_t const place : places) stack.functions.push_back(function_at(place));
      result_.samples.stacks[std::move(stack)] += ns_of(count);
    }
    for (auto& [key, places, count] : thread_parts_) {
      if (!places.empty()) key.second.function = function_at(places[0]);
      result_.samples.threads[key.first][key.second] += ns_of(count);
    }
  }

  void read_rank(json const& object) {
    rank_profile rank{read_run(object), {}, read_notes(object)};
    rank.main_thread = read_main_thread(object);
    require(rank.run.rank.has_value(), "a rank has no number");
    set_figures(rank, std::exchange(rank_tree_, {}), result_.tree);
    result_.ranks.push_back(std::move(rank));
  }

  profile result_;
  std::string section_, rank_section_;
  row_tree rank_tree_;
  std::vector<sampled_function> functions_;
  std::vector<unresolved<sampled_stack>> stacks_;
  std::vector<unresolved<std::pair<sampled_thread, thread_part>>> thread_parts_;
  std::set<std::string> unknown_kinds_;
  std::exception_ptr damage_;
};

}  // namespace

profile parse_profile(std::string_view text) {
  try {
    return profile_reader{}.read(text);
  } catch (json::parse_error const& error) {
    throw std::runtime_error{
        formatted("it is damaged or not a profile: its JSON breaks at byte {}", error.byte)};
  } catch (json::exception const& error) {
    std::string reason = error.what();
    throw std::runtime_error{reason.replace(0, reason.find(']') + 1, "it is damaged:")};
  }
}

profile read_profile(fs::path const& path) {
  try {
    return parse_profile(read_file(path));
  } catch (std::system_error const&) {
    throw;
  } catch (std::exception const& error) {
    throw std::runtime_error{"cannot read " + path.string() + ": " + cause_of(error)};
  }
}

}  // namespace x3d2::prof
