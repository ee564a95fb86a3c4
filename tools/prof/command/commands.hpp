// The verbs. Each returns its exit status, or throws for one that is `error_status`.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "terminal/view_options.hpp"

namespace x3d2::prof {

inline constexpr int regression_status = 1;
inline constexpr int error_status = 2;

struct run_options {
  view_options view;
  std::string output, csv, trace, html, folded, live_parent;
  std::map<std::string, std::string> notes;
  bool no_gpu = false;
  bool mpi = false;
  bool sample = false;
  std::vector<std::string> command;
};

struct report_options {
  view_options view;
  std::string csv, html, folded;
  std::vector<std::string> profiles;
};

struct merge_options {
  std::vector<std::string> files;
  std::string output;
};

struct diff_options {
  view_options view;
  std::vector<std::string> old_profiles, new_profiles;
  std::string html;
  std::optional<double> fail_above_percent;
  bool fail_on_missing = false;
};

int run(run_options const& options);
int report(report_options const& options);
int merge(merge_options const& options);
int diff(diff_options const& options);

}  // namespace x3d2::prof
