#include "nsight/database.hpp"

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "formats/numbers.hpp"

namespace x3d2::prof::nsight {

std::string_view database::row::text(int column) const {
  // As text, it would be copied for the sake of a terminator.
  void const* const letters = sqlite3_value_blob(at(column));
  return {static_cast<char const*>(letters),
          static_cast<std::size_t>(sqlite3_value_bytes(at(column)))};
}

void database::row::load() {
  for (std::size_t column = 0; column < values_.size(); ++column) {
    values_[column] = sqlite3_column_value(statement_, static_cast<int>(column));
  }
}

database::database(fs::path const& path) {
  // Only a URI can say `immutable`, without which a reader may leave a journal beside the file.
  std::string uri = "file:";
  for (char const letter : fs::canonical(path).string()) {
    uri += letter == '/' ? "/" : formatted("%{:02x}", static_cast<unsigned char>(letter));
  }
  sqlite3* opened = nullptr;
  int const result =
      sqlite3_open_v2((uri + "?immutable=1").c_str(), &opened,
                      SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(opened);
  if (result != SQLITE_OK) fail();
  // SQLite itself takes the missing end of the last page for zeros.
  query("PRAGMA page_size", [&](row const& page) {
    if (fs::file_size(path) % static_cast<std::uintmax_t>(page.integer(0)) != 0) {
      throw std::runtime_error{"it is damaged or cut short"};
    }
  });
}

void database::fail() const {
  int const code = sqlite3_errcode(handle_.get());
  if (code == SQLITE_NOMEM) throw std::bad_alloc{};
  bool const is_damage = code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
  throw std::runtime_error{(is_damage ? "it is damaged or cut short: " : "") +
                           std::string{sqlite3_errmsg(handle_.get())}};
}

void database::query(std::string const& sql, std::function<void(row const&)> const& take) const {
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &prepared, nullptr) != SQLITE_OK) fail();
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> const statement{prepared, sqlite3_finalize};
  int result = 0;
  for (row each{prepared}; (result = sqlite3_step(prepared)) == SQLITE_ROW; take(each)) each.load();
  if (result != SQLITE_DONE) fail();
}

std::vector<std::string> database::columns_of(char const* table) const {
  std::vector<std::string> names;
  query(formatted("SELECT c.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c "
                  "WHERE t.type = 'table' AND t.name = '{}'",
                  table),
        [&](row const& column) { names.emplace_back(column.text(0)); });
  return names;
}

std::size_t database::size_of(char const* table) const {
  std::size_t size = 0;
  if (!has(table)) return size;
  query(formatted("SELECT max(rowid) FROM {}", table),
        [&](row const& count) { size = static_cast<std::size_t>(count.integer(0)); });
  return size;
}

void database::read(char const* table, std::vector<std::string> const& columns,
                    std::function<void(row const&)> const& take) const {
  auto const present = columns_of(table);
  if (present.empty()) return;
  std::vector<std::string> selected;
  for (std::string const& column : columns) {
    std::vector<std::string> choices;
    std::istringstream names{column};
    for (std::string name; std::getline(names, name, '?');) {
      if (std::count(present.begin(), present.end(), name) != 0)
        choices.push_back('[' + name + ']');
    }
    if (choices.empty() && column.back() != '?') {
      throw std::runtime_error{formatted(
          "its schema is unknown to this x3d2-prof: the table {} has no column {}", table, column)};
    }
    selected.push_back(choices.empty()       ? "NULL"
                       : choices.size() == 1 ? choices[0]
                                             : "coalesce(" + joined(choices, ", ") + ')');
  }
  query(formatted("SELECT {} FROM {}", joined(selected, ", "), table), take);
}

}  // namespace x3d2::prof::nsight
