// An SQLite file, opened so that nothing is written to it or beside it. Every failure throws.
#pragma once

#include <sqlite3.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "system/files.hpp"

namespace x3d2::prof::nsight {

class database {
 public:
  /// Null is zero, or empty.
  class row {
   public:
    explicit row(sqlite3_stmt* statement)
        : statement_{statement},
          values_(static_cast<std::size_t>(sqlite3_column_count(statement))) {}

    bool is_null(int column) const { return sqlite3_value_type(at(column)) == SQLITE_NULL; }
    double real(int column) const { return sqlite3_value_double(at(column)); }
    std::int64_t integer(int column) const { return sqlite3_value_int64(at(column)); }
    std::string_view text(int column) const;

    /// Finding a value costs more than reading it, so each is found once.
    void load();

   private:
    sqlite3_value* at(int column) const { return values_[static_cast<std::size_t>(column)]; }

    sqlite3_stmt* statement_;
    std::vector<sqlite3_value*> values_;
  };

  explicit database(fs::path const& path);

  bool has(char const* table) const { return !columns_of(table).empty(); }

  /// About how many rows it has. Zero if the table is absent.
  std::size_t size_of(char const* table) const;

  /// An absent table has no rows. A column whose name ends in `?` is null if the table lacks it,
  /// and `a?b?` is the first of those that is not null.
  void read(char const* table, std::vector<std::string> const& columns,
            std::function<void(row const&)> const& take) const;

 private:
  std::vector<std::string> columns_of(char const* table) const;
  void query(std::string const& sql, std::function<void(row const&)> const& take) const;
  [[noreturn]] void fail() const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close};
};

}  // namespace x3d2::prof::nsight
