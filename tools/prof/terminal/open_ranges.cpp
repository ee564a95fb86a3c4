#include "terminal/open_ranges.hpp"

#include <map>

#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "model/job.hpp"
#include "terminal/listing.hpp"

namespace x3d2::prof {
namespace {

std::string open_text(open_ranges const& open) {
  if (open.of == kind::start_end) {
    return formatted("{} started {} {} before", thread_text(open.where), path_text(open.path),
                     duration_text(open.ages_ns.back()));
  }
  std::string text = formatted("{} in {} for {}", thread_text(open.where), path_text(open.path),
                               duration_text(open.ages_ns.back()));
  if (open.path.size() == 1) return text;
  return text +
         formatted(" (in {} for {})", label_text(open.path[0]), duration_text(open.ages_ns[0]));
}

std::string group_text(open_group const& group) {
  std::string const ranks = ranks_text(runs_in(group.ranks));
  if (group.path.empty()) return ranks + " in no range";
  bool const several = group.ranks.size() > 1;
  std::string const least = duration_text(group.least_ns), most = duration_text(group.most_ns);
  return formatted("{} in {}{} for {}{}{}", several ? counted(group.ranks.size(), "rank") : ranks,
                   path_text(group.path), group.of == kind::start_end ? " (start/end)" : "", least,
                   least == most ? "" : " to " + most, several ? " (" + ranks + ")" : "");
}

std::string imbalance_text(imbalance const& fault) {
  if (!fault.surplus_pop) {
    return formatted(
        "{} was unclosed when {} ended{}", path_text(fault.path), thread_text(fault.where),
        fault.count == 1 ? "" : formatted(", {} times in such threads", count_text(fault.count)));
  }
  return formatted("{}{} on {}{}", counted(fault.count, "surplus pop"),
                   fault.domain.empty() ? "" : " in domain " + fault.domain,
                   thread_text(fault.where),
                   fault.path.empty() ? "" : ", after " + path_text(fault.path));
}

}  // namespace

void add_open_ranges(page& out, profile const& shown, view_options const& view) {
  ending const end = shown.run.end;
  if (shown.open.empty() && !end.cut_short()) return;
  std::vector<std::string> lines;
  for (kind const of : {kind::push_pop, kind::start_end}) {
    for (auto const& each : shown.open) {
      if (each.of == of && !each.where.rank) lines.push_back(open_text(each));
    }
  }
  for (auto const& group : open_groups_of(shown)) lines.push_back(group_text(group));
  add_list(out,
           !shown.ranks.empty()                 ? "Open ranges:"
           : end.how == ending::way::running    ? "Open now:"
           : end.how == ending::way::unrecorded ? "Open when the report ended:"
           : end.cut_short()                    ? "Open when the program ended:"
                                                : "Unclosed when the program ended:",
           lines, view);
}

void add_imbalances(page& out, profile const& shown, view_options const& view) {
  std::vector<std::string> lines;
  std::map<std::string, std::vector<int>> ranks_by_text;
  for (imbalance fault : shown.imbalances) {
    if (auto const rank = fault.where.rank) {
      fault.where = {0, 0, fault.where.name};  // Ids differ from rank to rank.
      ranks_by_text[imbalance_text(fault)].push_back(*rank);
    } else {
      lines.push_back(imbalance_text(fault));
    }
  }
  for (auto const& [text, ranks] : ranks_by_text) {
    lines.push_back(ranks_text(runs_in(ranks)) + ": " + text);
  }
  add_list(out, "Unbalanced:", lines, view);
}

}  // namespace x3d2::prof
