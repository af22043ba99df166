#include "io/data/column_survey.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "io/data/limits.hpp"
#include "io/data/text.hpp"
#include "io/data/times.hpp"

namespace labelmesh::io {
namespace {

/// A value of fewer rows than this could tell of one person, so it does not leave the site.
constexpr Index least_rows_of_category = 3;
constexpr Index most_surveyed_values = 10 * limits::categories;

/// What a column's name suggests.
enum class Hint { none, numbering, free_text, identifier };

std::vector<std::string> words_of(const std::string& name) {
  std::vector<std::string> words(1);
  for (std::size_t i = 0; i < name.size(); ++i) {
    const auto letter = static_cast<unsigned char>(name[i]);
    const bool in_word = std::isalpha(letter) || letter >= 0x80;
    const bool hump = i > 0 && std::isupper(letter) && std::islower(static_cast<unsigned char>(name[i - 1]));
    if ((!in_word || hump) && !words.back().empty()) words.emplace_back();
    if (in_word) words.back() += static_cast<char>(std::tolower(letter));
  }
  if (words.size() > 1 && words.back().empty()) words.pop_back();
  return words;
}

bool among(const std::string& word, std::initializer_list<std::string_view> list) {
  return std::ranges::find(list, word) != list.end();
}

bool is_person(const std::string& word) {
  return among(word, {"patient", "subject", "participant", "user", "customer"});
}

Hint hint_of(const std::string& name) {
  const std::vector<std::string> words = words_of(name);
  const auto& last = words.back();
  const bool numbering =
      name == "#" || among(last, {"no", "nr", "number", "index", "idx", "key", "row", "record", "case", "serial"});
  if (words[0] == "id" || among(last, {"id", "uuid", "guid", "mrn", "ssn", "patientid", "userid", "rowid"}) ||
      (words.size() == 1 && (last == "unnamed" || is_person(last))) ||
      (words.size() == 2 && is_person(words[0]) && numbering))
    return Hint::identifier;
  if (among(last, {"name", "surname", "email", "comment", "comments", "note", "notes", "remark", "remarks"}))
    return Hint::free_text;
  return numbering ? Hint::numbering : Hint::none;
}

ColumnKind kind_of_numbers(const Table& table, Index column, Hint hint) {
  std::unordered_set<double> seen;
  bool round = true;
  for (const double value : table.head().col(column)) {
    if (std::isnan(value)) continue;
    if (value != std::floor(value)) return ColumnKind::numbers;
    if (!seen.insert(value).second && hint != Hint::identifier) return ColumnKind::numbers;
    round = round && std::fmod(value, 10) == 0;
  }
  if (hint == Hint::identifier) return ColumnKind::identifier;
  if (seen.size() < 8) return ColumnKind::distinct_numbers;
  const auto [least, most] = std::ranges::minmax(seen);
  const auto count = static_cast<double>(seen.size());
  // Measurements repeat: n of them among r whole numbers all differ with a chance of about exp(-n² / 2r).
  const bool dense = most - least + 1 == count || count * count > 20 * (most - least);
  const bool long_codes = !round && least >= 1e5 && std::floor(std::log10(least)) == std::floor(std::log10(most));
  return hint == Hint::numbering || dense || long_codes ? ColumnKind::identifier : ColumnKind::distinct_numbers;
}

bool has_numbers(const Table& table, Index column) {
  return std::ranges::any_of(table.numbers().col(column), [](float cell) { return !std::isnan(cell); });
}

/// Whether a column that has words in it is one of numbers all the same, with slips or markers such as "n.d.".
bool mostly_numbers(const Table& table, Index column) {
  constexpr std::size_t many = 20;
  std::unordered_set<std::string_view> words;
  for (const auto& word : table.words(column))
    if (words.size() <= many) words.insert(word.cell.raw);
  std::unordered_set<float> numbers;
  std::size_t number_cells = 0;
  for (const float cell : table.numbers().col(column)) {
    if (std::isnan(cell)) continue;
    ++number_cells;
    if (numbers.size() <= many) numbers.insert(cell);
  }
  const std::size_t word_cells = table.words(column).size();
  if (words.size() > many) return number_cells >= 5 * word_cells;
  return number_cells >= word_cells || numbers.size() > words.size();
}

SurveyColumn survey_words(const Table& table, Index column, bool stated) {
  const auto values = column_values(table, column, most_surveyed_values);
  SurveyColumn survey{table.name(column), ColumnKind::categories};
  Index cells = 0;
  Index shared_cells = 0;
  for (std::size_t i = 0; i < values.keys.size(); ++i) {
    cells += values.counts[i];
    if (values.counts[i] < least_rows_of_category || std::ssize(values.keys[i]) > limits::name_bytes) continue;
    shared_cells += values.counts[i];
    survey.categories.push_back(values.keys[i]);
  }
  const bool too_many = !values.complete || std::ssize(survey.categories) > limits::categories;
  if (too_many && stated)
    throw InputError("{}: column {} has more than {} categories, which is the limit; merge some, or ignore the column",
                     table.file_name(), quote(survey.name), limits::categories);
  if (too_many || (!stated && cells >= 20 && 2 * shared_cells < cells)) return {survey.name, ColumnKind::free_text};
  if (cells == 0) survey.kind = ColumnKind::empty;
  for (const auto& word : table.words(column))
    if (!is_utf8(word.cell.raw)) throw InputError("{}: {}", table.place(word.row), not_utf8(word.cell.raw));
  // The order of first appearance would tell of the rows.
  std::ranges::sort(survey.categories);
  return survey;
}

}  // namespace

bool names_an_id(const std::string& name) { return hint_of(name) == Hint::identifier; }

bool names_rows(const std::string& name) { return hint_of(name) != Hint::none; }

bool names_a_subject(const std::string& name) {
  return names_an_id(name) && std::ranges::any_of(words_of(name), [](const std::string& word) {
           return is_person(word) || among(word, {"person", "record", "device", "mrn", "ssn", "patientid", "userid"});
         });
}

bool names_a_time(const std::string& name) {
  const std::vector<std::string> words = words_of(name);
  return (words.size() > 1 && words.back() == "at") || std::ranges::any_of(words, [](const std::string& word) {
           return among(word, {"time", "timestamp", "ts", "epoch", "date", "datetime", "datum", "created", "dob"});
         });
}

std::optional<Index> subject_column(const Table& table, const config::Data& options) {
  if (!options.subject_column.empty()) return table.find(options.subject_column);
  std::optional<Index> coarsest;
  std::size_t fewest = table.rows() + 1;
  for (Index column = 0; column < table.columns(); ++column) {
    const std::string& name = table.name(column);
    if (column == table.label_column() || !names_a_subject(name) || lists(options.number_columns, name) ||
        lists(options.category_columns, name))
      continue;
    std::unordered_set<std::string_view> seen;
    for (Index row = 0; row < table.rows(); ++row) seen.insert(table.cell(row, column).raw);
    // With so few, the site is that of one user or a few devices, whose rows its owner means to have grouped.
    if (seen.size() >= 5 && seen.size() < fewest) {
      coarsest = column;
      fewest = seen.size();
    }
  }
  return coarsest;
}

bool lists(const std::vector<std::string>& names, std::string_view name) {
  if (names.empty()) return false;
  const auto key = folded(name);
  return std::ranges::any_of(names, [&](const std::string& listed) { return folded(listed) == key; });
}

ColumnValues column_values(const Table& table, Index column, Index most_values) {
  ColumnValues values{.of_row = std::vector<std::int32_t>(table.rows(), -1)};
  std::unordered_map<std::string, std::int32_t> by_key;
  const auto add = [&](Index row, auto& known, auto spelling, auto&& text) {
    const auto [entry, is_new] = known.try_emplace(spelling);
    if (is_new) {
      const auto [place, is_new_key] = by_key.try_emplace(value_key(text()), values.keys.size());
      if (is_new_key) values.keys.push_back(place->first);
      values.counts.resize(values.keys.size());
      entry->second = place->second;
    }
    ++values.counts[values.of_row[row] = entry->second];
    values.complete = std::ssize(values.keys) <= most_values;
  };
  std::unordered_map<std::string_view, std::int32_t> words;
  for (const auto& word : table.words(column))
    if (values.complete) add(word.row, words, word.cell.raw, [&] { return word.cell.text(); });
  std::unordered_map<float, std::int32_t> numbers;
  for (Index row = 0; row < table.rows() && values.complete; ++row)
    if (const float cell = table.numbers()(row, column); !std::isnan(cell))
      add(row, numbers, cell, [&] { return fmt::format("{}", cell); });
  return values;
}

SurveyColumn survey_column(const Table& table, Index column, const config::Data& options) {
  const auto& name = table.name(column);
  const bool words = !table.words(column).empty();
  if (name.empty()) return {name, words || has_numbers(table, column) ? ColumnKind::identifier : ColumnKind::empty};
  if (table.gave_times(column)) return {name, ColumnKind::times};
  if (lists(options.category_columns, name)) return survey_words(table, column, true);
  const bool stated = table.is_derived(column) || lists(options.number_columns, name);
  const Hint hint = hint_of(name);
  if (!stated && hint != Hint::identifier && holds_times(table, column)) return {name, ColumnKind::times};
  if (words && !stated) {
    if (hint == Hint::identifier) return {name, ColumnKind::identifier};
    if (hint == Hint::free_text) return {name, ColumnKind::free_text};
    if (!mostly_numbers(table, column)) return survey_words(table, column, false);
  }
  table.require_numbers(column);
  if (!has_numbers(table, column)) return {name, ColumnKind::empty};
  return {name, stated ? ColumnKind::numbers : kind_of_numbers(table, column, hint)};
}

std::vector<SurveyColumn> survey_columns(const Table& table, const config::Data& options) {
  std::unordered_set<std::string> ignored;
  for (const auto& name : options.ignore_columns) ignored.insert(folded(name));
  if (!options.subject_column.empty()) ignored.insert(folded(options.subject_column));
  std::vector<SurveyColumn> surveys;
  bool any_varies = false;
  for (Index j = 0; j < table.columns(); ++j) {
    if (j == table.label_column() || j == table.id_column() || ignored.contains(folded(table.name(j)))) continue;
    table.find(table.name(j));  // refuses a name that is used twice
    const auto& survey = surveys.emplace_back(survey_column(table, j, options));
    const auto cells = table.numbers().col(j);
    if (survey.kind == ColumnKind::numbers || survey.kind == ColumnKind::distinct_numbers)
      any_varies = any_varies || (cells.array() != cells[0]).any();
    any_varies = any_varies || survey.categories.size() > 1;
    if (survey.name.empty() && survey.kind == ColumnKind::empty) surveys.pop_back();
  }
  // Where nothing else tells the rows apart, a column that counts 1, 2, 3 is a position, and large numbers are no
  // times.
  for (auto& survey : surveys) {
    if (any_varies || survey.name.empty() || hint_of(survey.name) != Hint::none) continue;
    if (survey.kind == ColumnKind::identifier ||
        (survey.kind == ColumnKind::times && table.words(*table.find(survey.name)).empty()))
      survey.kind = ColumnKind::numbers;
  }
  return surveys;
}

}  // namespace labelmesh::io
