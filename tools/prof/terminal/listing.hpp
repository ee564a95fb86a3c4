// Which rows of a tree a table shows, in what order and under what names.
#pragma once

#include <functional>

#include "model/profile.hpp"
#include "terminal/page.hpp"
#include "terminal/view_options.hpp"

namespace x3d2::prof {

class listing {
 public:
  struct entry {
    std::size_t index;
    std::string name;  ///< Indented to its depth.
  };

  /// Heavier rows come first among siblings, and are kept when there are more than `most`. A row
  /// with no weight is shown only for the sake of its descendants. The few rows with the most
  /// `own_weight`, which by default is `weight`, stay even if the rows above them have to go.
  using weigher = std::function<std::optional<double>(std::size_t index)>;
  listing(row_tree const& tree, weigher const& weight, std::size_t most,
          std::size_t levels = SIZE_MAX, weigher const& own_weight = {});

  std::vector<entry> entries;

  /// Adds the table to the page, and says how many rows were left out and which flags show them.
  void show(page& out, table shown, std::string const& noun = "row", bool has_under = true) const;

 private:
  std::size_t smaller_ = 0, deeper_ = 0;
  bool inner_rows_hidden_ = false;
};

/// A heading and its lines. Those beyond a screenful need --all.
void add_list(page& out, std::string_view heading, std::vector<std::string> const& lines,
              view_options const& view);

}  // namespace x3d2::prof
