#include "config/nesting.hpp"

#include <algorithm>

#include "config/error.hpp"

namespace labelmesh::config {
namespace {

constexpr int most_levels = 16;

/// The place of the last character of the string that opens at `start`, or the text's end if it stays open.
std::size_t end_of_string(std::string_view text, std::size_t start) {
  const char quote = text[start];
  const std::string triple(3, quote);
  const std::string closer = text.substr(start).starts_with(triple) ? triple : std::string(1, quote);
  for (std::size_t at = start + closer.size(); at < text.size(); at += quote == '"' && text[at] == '\\' ? 2 : 1)
    // Quotes just before the closing three belong to the string.
    if (text.substr(at).starts_with(closer))
      return closer == triple ? std::min(text.find_first_not_of(quote, at), text.size()) - 1 : at;
  return text.size();
}

}  // namespace

void require_shallow_nesting(std::string_view text, const std::filesystem::path& file) {
  int brackets = 0;
  int dots = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"' || c == '\'') at = end_of_string(text, at);
    if (c == '#') at = std::min(text.find('\n', at), text.size()) - 1;
    if (c == '[' || c == '{') ++brackets;
    if (c == ']' || c == '}') --brackets;
    if (c == '=' || c == ',' || c == '\n') dots = 0;
    if (c == '.') ++dots;
    if (dots >= most_levels || brackets > most_levels)
      throw InputError("{}:{}: {} more than {} levels deep, which no setting is; correct or remove the line",
                       file.string(), 1 + std::ranges::count(text.substr(0, at), '\n'),
                       c == '.' ? "a dotted name is nested" : "brackets are nested", most_levels);
  }
}

}  // namespace labelmesh::config
