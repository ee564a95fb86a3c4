#include "recorder/call_tree.hpp"

#include "recorder/cold_section.hpp"

namespace x3d2::prof::recorder {

node& call_tree::find_or_add(node const* parent, name const& label, kind of) {
  std::size_t const key = hash(parent, label, of);
  for (auto [each, end] = nodes_.equal_range(key); each != end; ++each) {
    if (matches(each->second, parent, label, of)) return each->second;
  }
  bool const is_folded_row = !parent && &label == &folded_name();
  if (nodes_.size() >= limits::paths_per_thread && !is_folded_row) {
    file_.note_fold(live::fold::paths);
    return find_or_add(nullptr, folded_name(), of);
  }

  cold_section const section;
  live::record_id const name_id = file_.id_of(&label);
  auto const statistic = file_.append<live::statistic>([&](live::statistic& record) {
    record.parent = parent ? parent->statistic.id : 0;
    record.name = name_id;
    record.of = of;
    record.min_ns = UINT64_MAX;
  });
  return nodes_.emplace(key, node{parent, &label, of, statistic, {}})->second;
}

void call_tree::add_histogram_row(node& to, unsigned row) {
  cold_section const section;
  if (row >= to.histogram_rows.size()) to.histogram_rows.resize(row + 1);
  auto const added = file_.append<live::histogram_row>([&](live::histogram_row& record) {
    record.statistic = to.statistic.id;
    record.row = row;
  });
  to.histogram_rows[row] = added.data->counts.data();
}

}  // namespace x3d2::prof::recorder
