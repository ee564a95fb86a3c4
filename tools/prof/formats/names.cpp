#include "formats/names.hpp"

#include <cstring>

#include "formats/numbers.hpp"
#include "functions/demangle.hpp"
#include "model/function_name.hpp"

namespace x3d2::prof {

std::string label_text(label const& id) {
  return (id.name.empty() ? "(no name)" : id.name) + (id.domain.empty() ? "" : '@' + id.domain);
}

std::string path_text(call_path const& path) {
  constexpr std::size_t shown_at_each_end = 6;
  std::string text;
  for (std::size_t level = 0; level < path.size(); ++level) {
    if (level > 0) text += " > ";
    if (level == shown_at_each_end && path.size() > 2 * shown_at_each_end + 1) {
      level = path.size() - shown_at_each_end;
      text += "(" + std::to_string(level - shown_at_each_end) + " more) > ";
    }
    text += label_text(path[level]);
  }
  return text;
}

std::string kernel_name(std::string const& symbol) {
  if (symbol.rfind("_Z", 0) != 0) return symbol;  // `f` alone would demangle to `float`.
  return brief_name(nvtx::demangling::from_cxx(symbol));
}

std::string abridged_name(std::string const& name) {
  constexpr std::size_t longest_whole_name = 60;
  if (name.size() <= longest_whole_name) return name;
  std::string brief;
  int depth = 0;
  for (char const letter : name) {
    if (depth == 0) brief += letter;
    if (letter == '<') ++depth;
    if (letter == '>' && depth > 0 && --depth == 0) brief += "...>";
  }
  return brief;
}

std::string category_text(category const& which) {
  return which.name.empty() ? std::to_string(which.id) : which.name;
}

std::string thread_text(thread_id const& where) {
  if (where.thread == 0) return "thread " + where.name;
  return formatted("thread {}{}{}", where.thread, where.name.empty() ? "" : " (" + where.name + ")",
                   where.thread == where.process ? "" : formatted(" of process {}", where.process));
}

std::string ending_text(ending end) {
  switch (end.how) {
    case ending::way::exited:
      return "exit status " + std::to_string(end.code);
    case ending::way::signalled:
      return "ended by signal " + std::to_string(end.code) + " (" + strsignal(end.code) + ")";
    case ending::way::vanished:
      return "killed along with x3d2-prof";
    case ending::way::unrecorded:
      return "from Nsight Systems";
    default:
      return "still running";
  }
}

std::string ranks_text(number_runs const& runs) {
  bool const one = runs.size() == 1 && runs[0].first == runs[0].second;
  return (one ? "rank " : "ranks ") + runs_text(runs);
}

}  // namespace x3d2::prof
