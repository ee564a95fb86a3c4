// Lays text and tables out to fit a terminal. All text that passes through is made printable.
#pragma once

#include <cstdio>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace x3d2::prof {

struct table {
  /// Where columns do not fit, those with the lowest number stay. An essential one always does.
  static constexpr int essential = 0;
  static constexpr int after_long_names = 10;  ///< From here on, no name is shortened to make room.

  struct column {
    std::string title;
    bool is_text = false;  ///< Aligned left.
    int priority = essential;
  };

  /// The first names the row. A column whose cells are all empty or `-` is left out.
  std::vector<column> columns;
  std::vector<std::vector<std::string>> rows;
};

class page {
 public:
  /// The width is that of the terminal, else $COLUMNS, else 80. A pipe or a file gets every table
  /// and whole names. With `shows_all`, nothing is left out or shortened, and those have no limit.
  explicit page(std::FILE* stream, bool shows_all = false);

  /// A page of no stream and no limit, whose text is taken and not printed.
  page();
  std::string const& text() const { return text_; }

  /// How many rows a table gets that has `usual` on a screen of 50 lines: more on a taller one.
  std::size_t row_limit(std::size_t usual) const;

  /// Calls `fill` again with lower row limits until the page fits a screen, or they go no lower.
  void fit_to_screen(std::function<void(page&)> const& fill);

  /// Whether a table of minor interest may be added. If not, it is named among what was left out.
  /// It goes once the tables are down to that share of their rows.
  bool has_room_for(std::string_view minor_table, std::size_t crowded_percent = 70);

  std::size_t width() const { return width_; }

  /// False for a file or a pipe, unless $COLUMNS is set.
  bool is_a_screen() const { return width_is_known_; }

  /// A fact about the run. It wraps on a terminal, and stays on one line in a file, for grep.
  void line(std::string_view text, std::size_t indent = 0);

  /// An explanation, which always wraps.
  void paragraph(std::string_view text, std::size_t indent = 0);

  void gap();

  /// Never shortened, so that the path can be copied.
  void location(std::string_view title, std::string_view path);

  /// Columns that must stay and do not fit go on in another block below, beside the same names.
  void add(table shown);

  std::string bar(double fraction) const;

  /// Says what was left out and whether text was shortened, since it last did.
  void note_omissions();

  /// Throws if the stream does not take it.
  void print();

 private:
  bool keeps_text() const { return shows_all_ || !is_a_screen(); }
  std::vector<std::size_t> fit_columns(table const& shown);
  void add_block(table const& shown, std::vector<std::size_t> const& widths,
                 std::vector<std::size_t> const& block);

  std::FILE* stream_;
  bool shows_all_, width_is_known_;
  std::size_t width_, height_;
  bool unicode_;
  std::size_t percent_of_rows_ = 100;
  bool shortened_ = false;
  std::vector<std::string> omitted_columns_, omitted_tables_;
  std::string text_;
};

}  // namespace x3d2::prof
