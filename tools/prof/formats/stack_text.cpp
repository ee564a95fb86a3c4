#include "formats/stack_text.hpp"

#include <algorithm>

#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "model/stacks.hpp"

namespace x3d2::prof {
namespace {

// The format has no escapes.
std::string folded_name(std::string name) {
  for (char& each : name) {
    if (each == ';') each = ':';
    if (static_cast<unsigned char>(each) < ' ' || each == '\x7f') each = ' ';
  }
  return name.empty() ? "(unnamed)" : name;
}

}  // namespace

std::string function_text(sampled_function const& function) {
  if (!function.name().empty()) return function.name();
  std::string const file = function.module().substr(function.module().rfind('/') + 1);
  return file.empty() ? "[unknown]" : file[0] == '[' ? file : '[' + file + ']';
}

std::string thread_text(sampled_thread const& thread) {
  if (thread.thread == 0) return "(all other threads)";
  return formatted("{}{}{}", thread.rank ? formatted("rank {}, ", *thread.rank) : "", thread.thread,
                   thread.name.empty() ? "" : " (" + thread.name + ")");
}

std::string to_folded(cpu_samples const& samples) {
  std::map<std::string, std::uint64_t> lines;
  for (auto const& [stack, ns] : stacks_of(samples)) {
    std::vector<std::string> names;
    names.reserve(stack.range.path.size() + stack.functions.size());
    for (label const& range : stack.range.path) names.push_back(label_text(range));
    if (stack.cut_short) names.emplace_back(cut_short_text);
    for (auto const& function : stack.functions) names.push_back(function_text(function));
    if (stack.system_time) names.emplace_back(system_time_text);
    std::transform(names.begin(), names.end(), names.begin(), folded_name);
    lines[joined(names, ";")] += ns;
  }
  std::string text;
  for (auto const& [line, ns] : lines) text += formatted("{} {}\n", line, samples.count_of(ns));
  return text;
}

}  // namespace x3d2::prof
