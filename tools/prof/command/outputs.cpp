#include "command/outputs.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "formats/numbers.hpp"
#include "formats/profile_json.hpp"
#include "formats/timeline_merge.hpp"
#include "nsight/report.hpp"

namespace x3d2::prof {
namespace {

bool is_same_file(fs::path const& left, fs::path const& right) {
  std::error_code unused;
  return fs::equivalent(left, right, unused);
}

bool begins_with_any(fs::path const& path, std::initializer_list<std::string_view> starts) {
  constexpr std::size_t longest_start = 16;
  std::string const text = read_start_of(path, longest_start);
  return std::any_of(starts.begin(), starts.end(),
                     [&](std::string_view start) { return text.rfind(start, 0) == 0; });
}

// The word itself, and the names in `--input=a`, `-ia`, `a,b`, `@a` or a shell's `app <a`.
std::vector<std::string> possible_names_in(std::string const& word) {
  constexpr char const* separators = " \t\n=,:;@<>|&()'\"";
  std::vector<std::string> names{word, word.substr(word.find('=') + 1)};
  if (word.size() > 2 && word[0] == '-' && word[1] != '-') names.push_back(word.substr(2));
  for (std::size_t begin = 0, end = 0; end != std::string::npos; begin = end + 1) {
    end = word.find_first_of(separators, begin);
    names.push_back(word.substr(begin, end - begin));
  }
  return names;
}

// In `run --trace ./bind.sh ./app`, the script has taken the place of the forgotten name.
void refuse_program(std::string const& name, std::vector<std::string> const& command) {
  bool const is_earlier_output = begins_with_any(name, {R"({"version")", R"([{"ph")", "Time (%)"});
  if (is_earlier_output || read_start_of(name, 1).empty()) return;
  auto const is_output = [&](std::string const& word) { return is_same_file(name, word); };
  // Some file systems call every file executable, so that alone is not enough.
  fs::path const extension = fs::path{name}.extension();
  bool const may_run = (extension != ".json" && extension != ".csv" && extension != ".html") ||
                       (!command.empty() && is_output(command[0]));
  if (begins_with_any(name, {"#!", "\177ELF"}) || (may_run && access(name.c_str(), X_OK) == 0)) {
    throw std::runtime_error{
        name + " is a program, and would be overwritten; is the name of the output missing?"};
  }
  auto const names_output = [&](std::string const& word) {
    auto const names = possible_names_in(word);
    return std::any_of(names.begin(), names.end(), is_output);
  };
  if (command.empty()) return;
  if (std::any_of(command.begin() + 1, command.end(), names_output) || is_output("/dev/stdin")) {
    throw std::runtime_error{
        name + " is part of the command, and would be overwritten; choose another name"};
  }
}

bool is_protected(fs::path const& path, may_replace allowed) try {
  if (read_start_of(path, 1).empty()) return false;
  if (nsight::type_of(path) != nsight::file_type::other) return true;
  bool const merged =
      is_timeline(path) ? is_merged_timeline(path) : !read_profile(path).ranks.empty();
  return !merged || allowed == may_replace::no_recording;
} catch (std::exception const&) {
  return false;
}

}  // namespace

void check_distinct(std::vector<std::string> const& names) {
  std::set<fs::path> seen;
  for (auto const& name : names) {
    if (name.empty() || is_stream(name)) continue;
    if (!seen.insert(fs::weakly_canonical(fs::absolute(name))).second) {
      throw std::runtime_error{"two outputs have the same name: " + name};
    }
  }
}

std::vector<descriptor> check_run_outputs(std::vector<std::string> const& names,
                                          std::vector<std::string> const& command) {
  std::vector<descriptor> streams;
  for (auto const& name : names) {
    if (name.empty()) continue;
    refuse_program(name, command);
    check_writable(name);
    if (is_stream(name)) streams.push_back(open_stream(name));
  }
  check_distinct(names);
  return streams;
}

void check_output(char const* flag, std::string const& name, std::vector<fs::path> const& inputs,
                  may_replace allowed) {
  refuse_program(name, {});
  check_writable(name);
  auto const is_output = [&](fs::path const& input) { return is_same_file(name, input); };
  if (std::any_of(inputs.begin(), inputs.end(), is_output) || is_protected(name, allowed)) {
    throw std::runtime_error{formatted("{} would overwrite the {} {}", flag,
                                       is_timeline(name) ? "timeline" : "profile", name)};
  }
}

}  // namespace x3d2::prof
