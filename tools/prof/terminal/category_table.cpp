#include "terminal/category_table.hpp"

#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "terminal/listing.hpp"

namespace x3d2::prof {

void add_category_table(page& out, profile const& shown) {
  row_tree by_name;
  for (auto const& row : shown.tree.rows) {
    for (auto const& [category, share] : row.measured.categories) {
      label const id{"", category_text(category) + ": " + label_text(row.id)};
      std::size_t const place = by_name.find_or_add(row_tree::root, row.of, id);
      by_name.rows[place].measured.count += share.count;
      by_name.rows[place].measured.total_ns += share.total_ns;
    }
  }
  if (by_name.rows.empty() || !out.has_room_for("categories")) return;
  auto const weigh = [&](std::size_t index) {
    return std::optional{static_cast<double>(by_name.rows[index].measured.total_ns)};
  };
  listing const listed{by_name, weigh, out.row_limit(5)};
  table rows{
      {{"Category: name"}, {"Calls"}, {"Total"}, {"Share"}, {"", true, 2}, {"Mean", false, 1}}, {}};
  for (auto const& [index, name] : listed.entries) {
    statistics const& of = by_name.rows[index].measured;
    double const share = ratio(of.total_ns, shown.profiled_ns());
    if (is_range(by_name.rows[index].of)) {
      rows.rows.push_back({name, count_text(of.count), duration_text(of.total_ns),
                           percent_text(share), out.bar(share), duration_text(of.mean_ns())});
    } else {
      rows.rows.push_back({name, count_text(of.count), "", "", "", ""});
    }
  }
  listed.show(out, std::move(rows));
}

}  // namespace x3d2::prof
