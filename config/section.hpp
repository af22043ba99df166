#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/error.hpp"

namespace labelmesh::config {

using Seconds = std::chrono::duration<double>;

/// A key of the cluster file and its value, be it stated or the default.
struct Setting {
  std::string key;  ///< such as "graph.neighbours"
  std::string value;

  bool operator==(const Setting&) const = default;
};

/// The spellings of an enum's values, in their order.
using Names = std::vector<std::string_view>;

template <class Enum>
std::string name_of(Enum value, const Names& names) {
  return std::string(names.at(static_cast<std::size_t>(value)));
}

/// The text as a TOML string, in double quotes.
std::string toml_string(const std::string& text);

/// Reads "250ms", "1.5s", "2m" or "1h".
std::optional<Seconds> parse_duration(std::string_view text);

/// One table of a cluster file. Each reader checks its key's value and leaves the default in place if the key is
/// absent. A key that nobody reads is an error. All errors name the file and the line.
class Section {
 public:
  /// Parses `text` and hands its top table to `read`. Returns every key that was asked for, with its value.
  static std::vector<Setting> parse(std::string_view text, const std::filesystem::path& file,
                                    const std::function<void(Section&)>& read);

  void table(const std::string& key, const std::function<void(Section&)>& read);
  void tables(const std::string& key, const std::function<void(Section&)>& read_each);

  void flag(const std::string& key, bool& value);
  void text(const std::string& key, std::string& value);
  /// A list of texts. Numbers count as their text, and a single item needs no brackets.
  void texts(const std::string& key, std::vector<std::string>& value);
  /// A path, which is relative to the cluster file.
  void path(const std::string& key, std::filesystem::path& value);
  void integer(const std::string& key, std::int64_t& value, std::int64_t least, std::int64_t most);
  void integers(const std::string& key, std::vector<std::int64_t>& value, std::int64_t least, std::int64_t most);
  void number(const std::string& key, double& value, double least, double most);
  void duration(const std::string& key, Seconds& value);
  /// A number, or "auto" for none.
  void integer(const std::string& key, std::optional<std::int64_t>& value, std::int64_t least, std::int64_t most);
  void number(const std::string& key, std::optional<double>& value, double least, double most);
  /// A list of pairs of texts, such as [["a", "b"], ["b", "c"]].
  void pairs(const std::string& key, std::vector<std::pair<std::string, std::string>>& value);
  /// A table of numbers, such as { healthy = 0.9, ill = 0.1 }.
  void named_numbers(const std::string& key, std::vector<std::pair<std::string, double>>& value, double least,
                     double most);

  template <class Enum>
  void choice(const std::string& key, Enum& value, const Names& names) {
    value = static_cast<Enum>(choose(key, static_cast<std::size_t>(value), names));
  }

  /// For a table whose keys the user chooses.
  std::vector<std::string> keys() const;

  bool has(const std::string& key) const;
  bool has_list(const std::string& key) const;

  /// Throws an InputError that says "FILE:LINE: section.key PROBLEM".
  [[noreturn]] void refuse(const std::string& key, const std::string& problem) const;

 private:
  struct State;
  explicit Section(State& state) : state_(state) {}
  std::size_t choose(const std::string& key, std::size_t fallback, const Names& names);

  State& state_;
};

}  // namespace labelmesh::config
