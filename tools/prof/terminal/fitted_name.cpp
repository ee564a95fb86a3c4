#include "terminal/fitted_name.hpp"

#include <algorithm>
#include <cctype>
#include <deque>
#include <map>

#include "terminal/printable.hpp"

namespace x3d2::prof {
namespace {

constexpr std::string_view openers = "<([{", closers = ">)]}";

bool has_at(std::string_view text, std::size_t place, std::string_view part) {
  return text.compare(place, part.size(), part) == 0;
}

// `a::b<c::d>::e<f>(g)@h` has the scopes `a::` and `b<c::d>::`, the name `e`, the arguments `<f>`,
// the parameters `(g)` and the remark `@h`.
struct name_parts {
  std::deque<std::string> scopes;
  std::string name, arguments, parameters, remark;
  bool lost_scopes = false;

  explicit name_parts(std::string_view text) {
    std::string* part = &name;
    std::size_t depth = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (depth == 0) {
        if (std::size_t const length = separator_at(text, at); length != 0) {
          end_scope(text.substr(at, length));
          at += length - 1;
          part = &name;
          continue;
        }
        if (part == &arguments && ends_return_type(text, at)) {
          scopes.clear();
          name = arguments = "";
          part = &name;
          continue;
        }
        if (text[at] == '@' || has_at(text, at, " (")) part = &remark;
        if (text[at] == '<' && part == &name) part = &arguments;
        if (text[at] == '(' && part != &remark) part = &parameters;
      }
      if (openers.find(text[at]) != std::string_view::npos) ++depth;
      if (closers.find(text[at]) != std::string_view::npos && depth != 0) --depth;
      *part += text[at];
    }
  }

  std::string text() const {
    std::string whole = lost_scopes ? "..." : "";
    for (auto const& scope : scopes) whole += scope;
    return whole + name + arguments + parameters + remark;
  }

 private:
  // A lambda is known by the function that holds it, so that stays the name.
  static std::size_t separator_at(std::string_view text, std::size_t at) {
    if (has_at(text, at, "::{") || has_at(text, at, "::operator()")) return 0;
    return has_at(text, at, "::") ? 2 : has_at(text, at, " > ") ? 3 : 0;
  }

  static bool ends_return_type(std::string_view text, std::size_t at) {
    return text[at] == ' ' && text.find('(', at) != std::string_view::npos &&
           !has_at(text, at, " (");
  }

  void end_scope(std::string_view separator) {
    if (!arguments.empty()) name += "<...>";
    scopes.push_back((name + remark).append(separator));
    name = arguments = parameters = remark = "";
  }
};

std::string without_scopes(std::string_view arguments) {
  std::string brief;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    std::size_t word = brief.size();
    if (has_at(arguments, at, "::")) {
      while (word > 0 && (std::isalnum(static_cast<unsigned char>(brief[word - 1])) != 0 ||
                          brief[word - 1] == '_')) {
        --word;
      }
    }
    if (word == brief.size()) {
      brief += arguments[at];
    } else {
      brief.resize(word);
      ++at;
    }
  }
  return brief;
}

std::size_t common_start(std::string_view text, std::string_view other) {
  return static_cast<std::size_t>(
      std::mismatch(text.begin(), text.end(), other.begin(), other.end()).first - text.begin());
}

// The word of `text` in which it first differs from `other`.
std::string_view telling_word(std::string_view text, std::string_view other) {
  auto const in_word = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || (letter & 0x80) != 0;
  };
  std::size_t begin = common_start(text, other), end = begin;
  while (begin > 0 && in_word(text[begin - 1])) --begin;
  while (end < text.size() && in_word(text[end])) ++end;
  return text.substr(begin, end - begin);
}

}  // namespace

std::string fitted_name(std::string_view text, std::size_t width) {
  if (display_width(text) <= width) return std::string{text};
  std::size_t const blanks = std::min(text.find_first_not_of(' '), text.size());
  std::string lead(std::min(blanks, width / 2), ' ');
  text.remove_prefix(blanks);
  if (has_at(text, 0, elided_levels) && lead.size() + 2 * elided_levels.size() <= width) {
    lead += elided_levels;
    text.remove_prefix(elided_levels.size());
  }
  name_parts parts{text};
  width -= lead.size();
  auto const excess = [&] { return std::max(display_width(parts.text()), width) - width; };

  constexpr std::string_view no_parameters = "(...)", no_arguments = "<...>";
  if (excess() != 0 && parts.parameters.size() > no_parameters.size()) {
    bool const of_lambda = parts.parameters.find("{lambda") != std::string::npos;
    parts.parameters = of_lambda ? "::{lambda}" : no_parameters;
  }
  if (excess() != 0) parts.arguments = without_scopes(parts.arguments);
  for (; excess() != 0 && !parts.scopes.empty(); parts.scopes.pop_front()) parts.lost_scopes = true;
  if (excess() != 0 && parts.arguments.size() > no_arguments.size()) {
    std::size_t const lost = excess() + no_arguments.size() - 1;
    std::size_t const kept = std::max(display_width(parts.arguments), lost + 1) - lost;
    parts.arguments = std::string{first_cells(parts.arguments, kept)} + "...>";
  }
  if (excess() != 0) parts.lost_scopes = false;
  return lead + shortened(parts.text(), width);
}

std::vector<std::string> fitted_names(std::vector<std::string> const& texts, std::size_t width) {
  std::map<std::string, std::vector<std::size_t>> places;
  for (std::size_t place = 0; place < texts.size(); ++place) {
    places[fitted_name(texts[place], width)].push_back(place);
  }
  std::vector<std::string> fitted(texts.size());
  for (auto const& [name, alike] : places) {
    for (std::size_t const place : alike) {
      std::string_view const text = texts[place];
      std::string_view nearest;
      for (std::size_t const other : alike) {
        bool const is_nearer =
            nearest.empty() || common_start(text, texts[other]) > common_start(text, nearest);
        if (texts[other] != text && is_nearer) nearest = texts[other];
      }
      std::string_view const word = nearest.empty() ? "" : telling_word(text, nearest);
      std::string const tag = word.empty() ? "" : " [" + shortened(word, width / 2) + ']';
      fitted[place] = tag.empty() ? name : fitted_name(text, width - display_width(tag)) + tag;
    }
  }
  return fitted;
}

}  // namespace x3d2::prof
