#include "model/samples.hpp"

#include <algorithm>
#include <string_view>

namespace x3d2::prof {
namespace {

template <class Times>
void add(Times& to, Times const& more) {
  for (auto const& [key, ns] : more) to[key] += ns;
}

template <class Item>
void sort_hottest_first(std::vector<Item>& items) {
  std::stable_sort(items.begin(), items.end(),
                   [](Item const& left, Item const& right) { return left.ns > right.ns; });
}

bool is_system_header(std::string const& file) {
  auto const places = {"/usr/include/", "/include/c++/", "/lib/gcc/", "/lib/clang/"};
  return std::any_of(places.begin(), places.end(),
                     [&](char const* part) { return file.find(part) != std::string::npos; });
}

}  // namespace

bool is_users_module(std::string const& module) {
  auto const starts_with = [&](char const* prefix) { return module.rfind(prefix, 0) == 0; };
  return !starts_with("/lib") && (!starts_with("/usr/") || starts_with("/usr/local/"));
}

bool sampled_range::operator<(sampled_range const& other) const {
  return std::tie(path, other_threads) < std::tie(other.path, other.other_threads);
}

bool code_location::operator<(code_location const& other) const {
  return std::tie(module, frames, system_time) <
         std::tie(other.module, other.frames, other.system_time);
}

bool sampled_stack::operator<(sampled_stack const& other) const {
  return std::tie(range, functions, system_time, cut_short) <
         std::tie(other.range, other.functions, other.system_time, other.cut_short);
}

bool sampled_thread::operator<(sampled_thread const& other) const {
  return std::tie(rank, process, thread) < std::tie(other.rank, other.process, other.thread);
}

bool thread_part::operator<(thread_part const& other) const {
  return std::tie(range, doing, function) < std::tie(other.range, other.doing, other.function);
}

void cpu_samples::merge(cpu_samples const& other) {
  if (other.period_ns == 0) return;
  period_ns = period_ns == 0 ? other.period_ns : std::min(period_ns, other.period_ns);
  for (auto const& [range, times] : other.ranges) add(ranges[range], times);
  add(stacks, other.stacks);
  for (auto const& [thread, parts] : other.threads) add(threads[thread], parts);
}

ns_by_location cpu_samples::in_all_ranges() const {
  ns_by_location all;
  for (auto const& [range, times] : ranges) add(all, times);
  return all;
}

cpu_samples cpu_samples::with_paths(
    std::function<std::optional<call_path>(call_path const&)> const& of) const {
  cpu_samples changed{period_ns, {}};
  for (auto const& [range, times] : ranges) {
    if (auto const path = of(range.path)) add(changed.ranges[{*path, range.other_threads}], times);
  }
  auto const add_changed = [&](auto& to, auto key, std::uint64_t ns) {
    auto path = of(key.range.path);
    if (!path) return;
    key.range.path = std::move(*path);
    to[std::move(key)] += ns;
  };
  for (auto const& [stack, ns] : stacks) add_changed(changed.stacks, stack, ns);
  for (auto const& [thread, parts] : threads) {
    for (auto const& [part, ns] : parts) add_changed(changed.threads[thread], part, ns);
  }
  return changed;
}

cpu_samples cpu_samples::flattened() const {
  return with_paths(
      [](call_path const& path) { return path.empty() ? path : call_path{path.back()}; });
}

std::vector<source_frame> from_own_code(std::vector<source_frame> frames) {
  auto const own = std::find_if(frames.begin(), frames.end(), [](source_frame const& frame) {
    return frame.line != 0 && !is_system_header(frame.file);
  });
  if (own != frames.end()) frames.erase(frames.begin(), own);
  return frames;
}

std::uint64_t total_ns(ns_by_location const& times) {
  std::uint64_t total = 0;
  for (auto const& [location, ns] : times) total += ns;
  return total;
}

std::vector<hot_function> hot_functions(ns_by_location const& times) {
  using ns_by_line = std::map<std::pair<source_frame, source_frame>, std::uint64_t>;
  std::map<std::tuple<std::string, std::string, bool>, ns_by_line> by_function;
  for (auto const& [location, ns] : times) {
    std::vector<source_frame> const& frames = location.frames;
    auto const frame = [&](std::size_t index) {
      return index < frames.size() ? frames[index] : source_frame{};
    };
    by_function[{location.module, frame(frames.size() - 1).function, location.system_time}]
               [{frame(0), frame(1)}] += ns;
  }
  std::vector<hot_function> functions;
  for (auto const& [id, lines] : by_function) {
    auto const& [module, name, system_time] = id;
    hot_function& function = functions.emplace_back(hot_function{module, name, system_time, 0, {}});
    for (auto const& [line, ns] : lines) {
      function.ns += ns;
      if (line.first.line != 0) function.lines.push_back({line.first, line.second, ns});
    }
    sort_hottest_first(function.lines);
  }
  sort_hottest_first(functions);
  return functions;
}

std::vector<std::string> modules_without_lines(ns_by_location const& times) {
  struct split {
    std::uint64_t with_lines_ns, without_ns;
  };
  std::map<std::string, split> by_module;
  for (auto const& [location, ns] : times) {
    split& of = by_module[location.module];
    (location.frames.empty() || location.frames[0].line == 0 ? of.without_ns : of.with_lines_ns) +=
        ns;
  }
  std::uint64_t const least_ns = total_ns(times) / 20;
  std::vector<std::string> modules;
  for (auto const& [module, of] : by_module) {
    if (module.rfind('/', 0) == 0 && !is_profilers_module(module) &&
        of.without_ns > std::max(least_ns, of.with_lines_ns)) {
      modules.push_back(module);
    }
  }
  return modules;
}

}  // namespace x3d2::prof
