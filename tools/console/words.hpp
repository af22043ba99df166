#pragma once

#include <functional>
#include <string>
#include <vector>

/// The words of a command line. A name with blanks in it goes in double quotes.
namespace labelmesh::tools {

/// A word that begins with # ends the line.
std::vector<std::string> split_words(const std::string& line);

struct WordCompletion {
  std::size_t from = 0;              ///< where the last word begins in the line
  std::string replacement;           ///< for that word; empty if nothing fits
  std::vector<std::string> choices;  ///< if there are several
};

/// Completes the last word of `line`. `candidates` gives what may follow the words before it.
WordCompletion complete_word(
    const std::string& line,
    const std::function<std::vector<std::string>(const std::vector<std::string>&)>& candidates);

}  // namespace labelmesh::tools
