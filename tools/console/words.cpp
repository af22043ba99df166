#include "tools/console/words.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace labelmesh::tools {
namespace {

struct PlacedWord {
  std::size_t from = 0;
  std::string text;
};

std::vector<PlacedWord> placed_words(const std::string& line) {
  std::vector<PlacedWord> words;
  std::istringstream stream(line);
  while ((stream >> std::ws).good() && stream.peek() != '#') {
    PlacedWord& word = words.emplace_back(PlacedWord{std::size_t(stream.tellg())});
    stream >> std::quoted(word.text);
  }
  return words;
}

bool needs_quotes(const std::string& word) { return word.find_first_of(" \"#") != std::string::npos; }

}  // namespace

std::vector<std::string> split_words(const std::string& line) {
  std::vector<std::string> words;
  for (PlacedWord& word : placed_words(line)) words.push_back(std::move(word.text));
  return words;
}

WordCompletion complete_word(
    const std::string& line,
    const std::function<std::vector<std::string>(const std::vector<std::string>&)>& candidates) {
  // A further letter joins the word that is being typed, or begins a new one.
  std::vector<std::string> before = split_words(line + "_");
  if (before.empty() || !before.back().ends_with('_')) return {};
  PlacedWord last = placed_words(line + "_").back();
  last.text.pop_back();
  before.pop_back();

  std::vector<std::string> choices = candidates(before);
  std::erase_if(choices, [&](const std::string& choice) { return !choice.starts_with(last.text); });
  if (choices.empty()) return {};
  std::string common = choices.front();
  for (const std::string& choice : choices) common.erase(std::ranges::mismatch(common, choice).in1, common.end());
  // Not in the middle of a character of UTF-8.
  while (!common.empty() && (choices.front()[common.size()] & 0xc0) == 0x80) common.pop_back();

  const bool quoted = std::ranges::any_of(choices, needs_quotes);
  std::string replacement = quoted ? (std::ostringstream() << std::quoted(common)).str() : common;
  if (choices.size() == 1) return {last.from, replacement + " "};
  if (quoted) replacement.pop_back();
  return {last.from, replacement, choices};
}

}  // namespace labelmesh::tools
