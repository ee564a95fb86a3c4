#include "recorder/call_tree.hpp"

#include "recorder/cold_section.hpp"
#include "recorder/connection.hpp"

namespace x3d2::prof::recorder {
namespace {

std::size_t stored_bytes(name const& label) noexcept {
  constexpr std::size_t quotes_and_comma = 3;
  return label.text.size() + quotes_and_comma + (label.domain ? stored_bytes(*label.domain) : 0);
}

}  // namespace

node& call_tree::find_or_add(node const* parent, name const& label, kind of, site const* origin) {
  for (auto [each, end] = nodes_.equal_range(hash(parent, label, of)); each != end; ++each) {
    if (matches(each->second, parent, label, of)) return each->second;
  }
  // A missing pop makes a range nest in itself, and all that it holds again at each level.
  if (deep_path_bytes_ > limits::deep_path_bytes && parent &&
      parent->depth >= limits::shallow_depth) {
    for (node const* outer = parent; outer; outer = outer->parent) {
      if (outer->label != &label) continue;
      file_.note_fold(live::fold::recursion);
      return const_cast<node&>(*outer);
    }
  }
  if (has_room(parent, label)) return add(parent, label, of, origin);
  file_.note_fold(live::fold::paths);
  return find_or_add(nullptr, folded_name(), of, nullptr);
}

bool call_tree::has_room(node const* parent, name const& label) {
  if (nodes_.size() < limits::paths_per_thread) return true;
  if (&label == &folded_name()) return parent == nullptr;
  if (parent && parent->label == &folded_name()) return false;
  allowance& place = allowance_of(parent);
  if (nodes_.size() >= std::size_t{limits::paths_per_thread} / 10 * 11 || !place.admits(label.text))
    return false;
  ++place.used;
  return true;
}

node& call_tree::add(node const* parent, name const& label, kind of, site const* origin) {
  if (!origin || !origin->file) origin = label.first_site;
  node const* same_domain = parent;
  while (same_domain && same_domain->label->domain != label.domain) {
    same_domain = same_domain->parent;
  }
  auto const stack_address = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  node const* namesake = parent;
  while (namesake && namesake->label != &label) namesake = namesake->parent;
  cold_section const section;
  live::record_id const name_id = file_.id_of(&label);
  live::record_id const site_id = file_.id_of(origin);
  auto const statistic = file_.append<live::statistic>([&](live::statistic& record) {
    record.parent = parent ? parent->statistic.id : 0;
    record.name = name_id;
    record.of = of;
    record.site = site_id;
    record.thread = thread_;
    record.min_ns = UINT64_MAX;
    record.is_recursion = namesake && stack_address < namesake->stack_address;
  });
  node const added{parent,
                   &label,
                   of,
                   same_domain ? same_domain->level + 1 : 0,
                   statistic,
                   parent ? parent->depth + 1 : 1,
                   (parent ? parent->path_bytes : 0) + stored_bytes(label),
                   stack_address};
  if (added.depth > limits::shallow_depth) deep_path_bytes_ += added.path_bytes;
  return nodes_.emplace(hash(parent, label, of), added)->second;
}

void call_tree::add_histogram_row(node& to, unsigned row) noexcept try {
  cold_section const section;
  if (row >= to.histogram_rows.size()) to.histogram_rows.resize(row + 1);
  auto const added = file_.append<live::histogram_row>([&](live::histogram_row& record) {
    record.statistic = to.statistic.id;
    record.row = row;
  });
  to.histogram_rows[row] = added.data->counts.data();
} catch (std::exception const&) {
  report_out_of_memory();
}

void call_tree::add_to_category(node const& of, std::uint32_t category, std::uint64_t ns) {
  auto known = categories_.find({&of, category});
  if (known == categories_.end()) {
    if (categories_.size() == limits::category_rows) return file_.note_fold(live::fold::categories);
    cold_section const section;
    file_.write_category_name(of.label->domain, category);
    auto const added = file_.append<live::category_share>([&](live::category_share& record) {
      record.statistic = of.statistic.id;
      record.category = category;
    });
    known = categories_.emplace(std::pair{&of, category}, added.data).first;
  }
  known->second->total_ns += ns;
  ++known->second->count;
}

}  // namespace x3d2::prof::recorder
