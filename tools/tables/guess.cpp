#include "tools/tables/guess.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

#include <fmt/ranges.h>

#include "io/data/column_survey.hpp"
#include "io/data/label_collector.hpp"
#include "io/data/limits.hpp"
#include "io/data/text.hpp"

namespace labelmesh::tools {
namespace {

/// The signs that a column holds the labels, over all tables.
struct LabelSigns {
  std::string name;
  Index filled = 0;  ///< cells that are neither missing nor a marker
  bool last = false;

  int weight(Index rows, bool few_labels) const {
    const auto key = io::folded(name);
    const auto names = {"labels", "class", "target", "diagnosis", "outcome", "y", "species"};
    const bool named = std::ranges::find(names, key) != names.end() || key.ends_with("label");
    const int emptiness = (5 * filled <= rows ? 1 : 0) + (2 * filled <= rows ? 1 : 0);
    return (named ? 2 : 0) + (few_labels ? emptiness : 0) + (last ? 1 : 0);
  }
};

std::vector<Index> filled_cells(const io::Table& table) {
  std::vector<Index> filled(table.columns());
  const auto cells = table.numbers();
  for (Index i = 0; i < table.rows(); ++i)
    for (Index j = 0; j < table.columns(); ++j) filled[j] += std::isnan(cells(i, j)) || cells(i, j) == -1 ? 0 : 1;
  for (Index j = 0; j < table.columns(); ++j)
    for (const auto& word : table.words(j))
      filled[j] += word.cell.raw.size() < 12 && io::names_no_label(io::folded(word.cell.raw)) ? 0 : 1;
  return filled;
}

/// Whether the column has two values or more, and is no free text.
bool could_be_labels(std::span<const io::Table> tables, const LabelSigns& signs) {
  std::set<std::string> values;
  for (const auto& table : tables)
    if (const auto column = table.find(signs.name))
      for (const auto& key : io::column_values(table, *column, io::limits::classes).keys)
        if (!io::names_no_label(key)) values.insert(key);
  const bool few = std::ssize(values) <= std::clamp<Index>(signs.filled / 2, 10, io::limits::classes);
  return values.size() >= 2 &&
         (few || std::ranges::all_of(values, [](const std::string& key) { return io::read_number(key).has_value(); }));
}

}  // namespace

std::string guess_label_column(std::span<const io::Table> tables, const config::Data& options, bool few_labels) {
  std::map<std::string, LabelSigns> columns;
  Index rows = 0;
  for (const auto& table : tables)
    if (table.label_column()) return table.name(*table.label_column());
  for (const auto& table : tables) {
    rows += table.rows();
    const auto filled = filled_cells(table);
    const Index last = table.used_columns() - 1;
    const bool widest =
        std::ranges::none_of(tables, [&](const io::Table& other) { return other.columns() > table.columns(); });
    for (Index j = 0; j < table.columns(); ++j) {
      if (table.name(j).empty() || j == table.id_column()) continue;
      auto& signs = columns.try_emplace(io::folded(table.name(j)), LabelSigns{table.name(j)}).first->second;
      signs.filled += filled[j];
      signs.last = signs.last || (j == last && widest);
    }
  }
  const auto weight = [&](const LabelSigns& signs) { return signs.weight(rows, few_labels); };
  std::vector<LabelSigns> candidates;
  for (const auto& [key, signs] : columns)
    if (weight(signs) > 0 && !io::lists(options.ignore_columns, signs.name) && could_be_labels(tables, signs))
      candidates.push_back(signs);
  std::ranges::stable_sort(candidates, std::greater(), weight);
  if (candidates.size() == 1 || (candidates.size() > 1 && weight(candidates[0]) > weight(candidates[1])))
    return candidates[0].name;
  std::vector<std::string> names;
  for (const auto& signs : candidates)
    if (names.size() < 5) names.push_back(io::quote(signs.name));
  throw InputError("cannot tell which column holds the labels{}{}; name it with --label-column",
                   names.empty() ? "" : ": it may be ", fmt::join(names, " or "));
}

std::string guess_id_column(std::span<const io::Table> tables, const config::Data& options) {
  if (std::ranges::any_of(tables, [](const io::Table& table) { return table.id_column().has_value(); })) return "";
  const auto names_each_row = [&](const io::Table& table, const std::string& name) {
    const auto column = table.find(name);
    if (!column) return false;
    std::unordered_set<std::string_view> seen;
    for (Index row = 0; row < table.rows(); ++row)
      if (const auto id = table.cell(row, *column).raw; id.empty() || id.size() > 64 || !seen.insert(id).second)
        return false;
    return true;
  };
  const io::Table& largest = *std::ranges::max_element(tables, {}, &io::Table::rows);
  try {
    for (const auto& column : io::survey_columns(largest, options)) {
      const bool leads = column.kind == io::ColumnKind::free_text && largest.find(column.name) == 0;
      if ((leads || column.kind == io::ColumnKind::identifier) &&
          std::ranges::all_of(tables, [&](const io::Table& table) { return names_each_row(table, column.name); }))
        return column.name;
    }
  } catch (const InputError&) {
    // The check of the finished cluster file reports this.
  }
  return "";
}

std::string guess_subject_column(std::span<const io::Table> tables, const config::Data& options) {
  const std::vector<std::string>& names = tables.front().layout().names;
  // Beside the id of a patient, that of a doctor or a ward is not the subject's.
  const auto is_candidate = std::ranges::any_of(names, io::names_a_subject) ? io::names_a_subject : io::names_an_id;
  std::string best;
  double most_subjects = 0;
  for (const std::string& name : names) {
    if (!is_candidate(name) || io::lists(options.number_columns, name) || io::lists(options.category_columns, name) ||
        io::lists({options.label_column}, name) ||
        !std::ranges::all_of(tables, [&](const io::Table& table) { return table.find(name).has_value(); }))
      continue;
    double subjects = 0;
    double rows = 0;
    for (const io::Table& table : tables) {
      std::unordered_set<std::string_view> seen;
      const Index column = table.find(name).value();
      for (Index row = 0; row < table.rows(); ++row)
        if (const auto cell = table.cell(row, column).raw; !cell.empty()) {
          seen.insert(cell);
          ++rows;
        }
      subjects += double(seen.size());
    }
    // The id of a ward or a visit has too few values to be that of a subject. Of several, the finest is.
    if (subjects < rows &&
        subjects > std::max(most_subjects, double(config::Privacy().min_group * std::ssize(tables)))) {
      best = name;
      most_subjects = subjects;
    }
  }
  return best;
}

std::optional<std::string> guess_marker(std::span<const io::SiteLabels> sites) {
  std::map<std::string, Index> counts;
  Index rows = 0;
  for (const auto& site : sites) rows += site.rows.empty() ? 0 : site.site_rows;
  Index labelled = 0;
  for (const auto& [spelling, count] : io::count_spellings(sites)) {
    counts[io::value_key(spelling)] += count;
    labelled += count;
  }
  // Beside one other class, -1 is a class.
  if (labelled < rows || counts.size() < 3) return std::nullopt;
  for (const auto& [key, count] : counts)
    if (2 * count > rows && io::names_no_label(key)) return key;
  return std::nullopt;
}

bool holds_measurements(std::span<const io::Table> tables, const std::string& name) {
  std::set<double> fractions;
  for (const auto& table : tables)
    if (const auto column = table.find(name))
      for (const float cell : table.numbers().col(*column))
        if (!std::isnan(cell) && cell != std::floor(cell) && fractions.size() < 10) fractions.insert(cell);
  return fractions.size() == 10;
}

std::string bare_name(const std::filesystem::path& file) {
  return (io::folded(file.extension().string()) == ".gz" ? file.stem() : file).stem().string();
}

std::filesystem::path labels_beside(const std::filesystem::path& data) {
  std::vector<std::string> names;
  for (const auto* joint : {".labels", "_labels", "-labels"})
    for (const auto* ending : {".npy", ".csv", ".txt", ".npy.gz", ".csv.gz"})
      names.push_back(bare_name(data) + joint + ending);
  const std::string name = data.filename().string();
  if (const auto at = name.find("images-idx3"); at != std::string::npos)
    names.push_back(std::string(name).replace(at, 11, "labels-idx1"));
  for (const auto& candidate : names)
    if (std::error_code absent; exists(data.parent_path() / candidate, absent)) return data.parent_path() / candidate;
  return {};
}

}  // namespace labelmesh::tools
