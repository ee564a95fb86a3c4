#include "terminal/page.hpp"

#include <langinfo.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <system_error>
#include <utility>

#include "formats/numbers.hpp"
#include "terminal/fitted_name.hpp"
#include "terminal/printable.hpp"

namespace x3d2::prof {
namespace {

constexpr std::size_t unlimited = SIZE_MAX / 4;
constexpr std::size_t gutter = 2, widest_column_in_a_file = 100;

constexpr std::size_t narrowest = 40, usual_width = 80, usual_height = 50, tallest = 100'000;

std::size_t size_of(std::FILE* stream, unsigned short winsize::*side, char const* variable,
                    std::size_t otherwise) {
  winsize size{};
  if (ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.*side != 0) return size.*side;
  char const* const text = std::getenv(variable);
  std::size_t const given = text ? std::strtoul(text, nullptr, 10) : 0;
  return given == 0 ? otherwise : given;
}

// Zero for a column that holds nothing.
std::size_t natural_width(table const& shown, std::size_t column) {
  std::size_t width = shown.columns[column].title.size();
  bool holds_something = column == 0;
  for (auto const& row : shown.rows) {
    width = std::max(width, display_width(row[column]));
    holds_something |= !row[column].empty() && row[column] != "-";
  }
  return holds_something ? width : 0;
}

struct word_end {
  std::size_t end;
  bool is_quoted;
};

// A figure stays on one line with its unit of time.
std::size_t after_unit(std::string const& text, std::size_t end) {
  if (end == text.size() || text[end - 1] < '0' || text[end - 1] > '9') return end;
  std::size_t const unit_end = std::min(text.find_first_of(" ,.;:)", end + 1), text.size());
  std::string const next = text.substr(end + 1, unit_end - end - 1);
  bool const is_unit = next == "ns" || next == "us" || next == "ms" || next == "s";
  return is_unit ? std::min(text.find(' ', unit_end), text.size()) : end;
}

// What stands in quotes is there to be pasted, so it counts as one word and is never shortened.
word_end word_at(std::string const& text, std::size_t begin) {
  std::size_t end = std::min(text.find(' ', begin + 1), text.size());
  std::size_t const open =
      std::min({text.find_first_of("`\"", begin), text.find("='", begin), end});
  if (open == end) return {after_unit(text, end), false};
  std::size_t const quote = text[open] == '=' ? open + 1 : open;
  std::size_t const close = text.find(text[quote], quote + 1);
  if (close == std::string::npos) return {end, false};
  return {std::min(text.find(' ', close), text.size()), true};
}

bool locale_is_utf8() {
  locale_t const chosen = newlocale(LC_CTYPE_MASK, "", nullptr);
  if (!chosen) return false;
  bool const utf8 = std::string_view{nl_langinfo_l(CODESET, chosen)} == "UTF-8";
  freelocale(chosen);
  return utf8;
}

}  // namespace

page::page(std::FILE* stream, bool shows_all)
    : stream_{stream},
      shows_all_{shows_all},
      width_is_known_{size_of(stream, &winsize::ws_col, "COLUMNS", 0) != 0},
      width_{std::clamp(
          size_of(stream, &winsize::ws_col, "COLUMNS", shows_all ? unlimited : usual_width),
          narrowest, unlimited)},
      height_{std::clamp(size_of(stream, &winsize::ws_row, "LINES", 0), usual_height, tallest)},
      unicode_{locale_is_utf8()} {}

std::size_t page::row_limit(std::size_t usual) const {
  constexpr std::size_t fewest = 2;
  if (shows_all_) return unlimited;
  return std::max(usual * height_ * percent_of_rows_ / (100 * usual_height), fewest);
}

void page::fit_to_screen(std::function<void(page&)> const& fill) {
  constexpr std::size_t step = 10, least_percent = 30;
  constexpr std::size_t closing_lines = 4;  // The paths of the outputs, and the prompt.
  page const before = *this;
  for (std::size_t percent = 100;; percent -= step) {
    percent_of_rows_ = percent;
    fill(*this);
    auto const lines = static_cast<std::size_t>(std::count(text_.begin(), text_.end(), '\n'));
    if (keeps_text() || percent == least_percent || lines + closing_lines <= height_) return;
    *this = before;
  }
}

bool page::has_room_for(std::string_view minor_table, std::size_t crowded_percent) {
  if (percent_of_rows_ > crowded_percent) return true;
  omitted_tables_.emplace_back(minor_table);
  return false;
}

page::page()
    : stream_{nullptr},
      shows_all_{true},
      width_is_known_{false},
      width_{unlimited},
      height_{usual_height},
      unicode_{true} {}

void page::line(std::string_view text, std::size_t indent) {
  if (width_is_known_) return paragraph(text, indent);
  (text_.append(indent, ' ') += printable(text)) += '\n';
}

void page::paragraph(std::string_view text, std::size_t indent) {
  std::string const safe = printable(text);
  std::size_t used = indent;
  text_.append(indent, ' ');
  for (std::size_t begin = 0; begin < safe.size();) {
    auto const [end, is_quoted] = word_at(safe, begin);
    std::string_view word = std::string_view{safe}.substr(begin, end - begin);
    if (begin > 0 && used + display_width(word) > width_) {
      used = indent + gutter;
      (text_ += '\n').append(used, ' ');
      word.remove_prefix(1);
    }
    bool const is_cut = !keeps_text() && !is_quoted && used + display_width(word) > width_;
    shortened_ |= is_cut;
    text_ += is_cut ? fitted_name(word, width_ - used) : std::string{word};
    used = std::min(used + display_width(word), width_);
    begin = end;
  }
  text_ += '\n';
}

void page::gap() {
  if (!text_.empty()) text_ += '\n';
}

void page::location(std::string_view title, std::string_view path) {
  ((text_ += title) += printable(path)) += '\n';
}

void page::add(table shown) {
  if (shown.rows.empty()) return;
  for (auto& row : shown.rows) {
    for (auto& cell : row) cell = printable(cell);
  }
  std::vector<std::size_t> const widths = fit_columns(shown);
  auto& titles = *shown.rows.emplace(shown.rows.begin());
  for (auto const& column : shown.columns) titles.push_back(column.title);

  std::vector<std::size_t> block{0};
  for (std::size_t next = 1, used = widths[0]; next < widths.size(); ++next) {
    if (widths[next] == 0) continue;
    if (is_a_screen() && used + gutter + widths[next] > width_) {
      add_block(shown, widths, std::exchange(block, {0}));
      used = widths[0];
    }
    used += gutter + widths[next];
    block.push_back(next);
  }
  add_block(shown, widths, block);
}

// Zero for the columns that are left out.
std::vector<std::size_t> page::fit_columns(table const& shown) {
  std::vector<std::size_t> by_priority(shown.columns.size() - 1);
  std::iota(by_priority.begin(), by_priority.end(), 1);
  std::stable_sort(by_priority.begin(), by_priority.end(), [&](auto left, auto right) {
    return shown.columns[left].priority < shown.columns[right].priority;
  });

  std::size_t const names = natural_width(shown, 0);
  std::size_t const short_names = std::min(names, width_ * 3 / 10);
  std::size_t const long_names = std::min(names, width_ * 11 / 20);
  std::vector<std::size_t> widths(shown.columns.size());
  std::size_t figures = 0;
  for (std::size_t const column : by_priority) {
    int const priority = shows_all_ ? table::essential : shown.columns[column].priority;
    std::size_t const width = std::min(natural_width(shown, column), width_ * 2 / 5);
    std::size_t const for_names = priority < table::after_long_names ? short_names : long_names;
    if (width == 0) continue;
    if (priority == table::essential || for_names + figures + gutter + width <= width_) {
      widths[column] = width;
      figures += gutter + width;
    } else if (auto const& title = shown.columns[column].title;
               !title.empty() &&
               std::count(omitted_columns_.begin(), omitted_columns_.end(), title) == 0) {
      omitted_columns_.push_back(title);
    }
  }
  if (!is_a_screen() && !shows_all_) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      if (column != 0 && widths[column] == 0) continue;
      widths[column] = std::min(natural_width(shown, column), widest_column_in_a_file);
    }
    return widths;
  }
  bool const one_block = short_names + figures <= width_;
  widths[0] = std::min(names, one_block ? width_ - figures : width_ * 2 / 5);
  return widths;
}

void page::add_block(table const& shown, std::vector<std::size_t> const& widths,
                     std::vector<std::size_t> const& block) {
  std::vector<std::string> names;
  names.reserve(shown.rows.size());
  for (auto const& row : shown.rows) names.push_back(row[0]);
  if (!keeps_text()) names = fitted_names(names, widths[0]);
  gap();
  for (std::size_t place = 0; place < names.size(); ++place) {
    auto const& row = shown.rows[place];
    std::string text;
    for (std::size_t const column : block) {
      std::string const cell = column == 0    ? names[place]
                               : keeps_text() ? row[column]
                                              : fitted_name(row[column], widths[column]);
      shortened_ |= cell != row[column];
      std::size_t const width = display_width(cell);
      std::string const padding(widths[column] - std::min(widths[column], width), ' ');
      if (column != 0) text.append(gutter, ' ');
      text += column == 0 || shown.columns[column].is_text ? cell + padding : padding + cell;
      // A name that is shown whole and is too long gets a line to itself.
      if (column == 0 && width > widths[0]) (text += '\n').append(widths[0], ' ');
    }
    text_.append(text, 0, text.find_last_not_of(" \n") + 1) += '\n';
  }
}

void page::note_omissions() {
  if (!omitted_tables_.empty()) {
    omitted_columns_.push_back(formatted("the table{} of {}", omitted_tables_.size() > 1 ? "s" : "",
                                         joined(omitted_tables_, ", ")));
    omitted_tables_.clear();
  }
  if (omitted_columns_.empty() && !shortened_) return;
  gap();
  paragraph(formatted(
      "{}{}--all shows everything.",
      omitted_columns_.empty() ? "" : "Left out to fit: " + joined(omitted_columns_, ", ") + ". ",
      shortened_ ? "Text with ... is shortened. " : ""));
  omitted_columns_.clear();
  shortened_ = false;
}

std::string page::bar(double fraction) const {
  constexpr std::array eighths{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  constexpr double cells = 8;
  auto const length =
      static_cast<std::size_t>(std::round(std::clamp(fraction, 0., 1.) * cells * 8));
  if (!unicode_) return std::string((length + 4) / 8, '#');
  std::string text;
  for (std::size_t cell = 0; cell < length / 8; ++cell) text += "█";
  return text + eighths[length % 8];
}

void page::print() {
  note_omissions();
  if (std::fwrite(text_.data(), 1, text_.size(), stream_) != text_.size() ||
      std::fflush(stream_) != 0) {
    throw std::system_error{errno, std::generic_category(), "cannot print the summary"};
  }
}

}  // namespace x3d2::prof
