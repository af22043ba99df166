#include "io/data/label_collector.hpp"

#include <set>
#include <unordered_map>

#include "io/data/array.hpp"
#include "io/data/column_survey.hpp"
#include "io/data/limits.hpp"
#include "io/data/number.hpp"
#include "io/data/strays.hpp"
#include "io/data/text.hpp"

namespace labelmesh::io {
namespace {

struct LabelCells {
  Index rows;
  std::function<std::string(Index row)> text;
  std::function<std::string(Index row)> place;
  std::function<std::optional<double>(Index row)> number;
};

/// Among the targets of regression, a code such as -999 is no label.
void drop_missing_codes(SiteLabels& labels, const config::Data& options) {
  std::vector<float> values(labels.rows.size());
  std::ranges::transform(labels.spellings, values.begin(),
                         [&](auto spelling) { return float(labels.values[spelling]); });
  const std::vector<float> codes = strays_among(values, options).codes;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::ranges::count(codes, values[i]) > 0) continue;
    labels.rows[kept] = labels.rows[i];
    labels.spellings[kept++] = labels.spellings[i];
  }
  labels.rows.resize(kept);
  labels.spellings.resize(kept);
}

SiteLabels collect_labels(const LabelCells& cells, const config::Data& options, config::Task task) {
  const bool regression = task == config::Task::regression;
  std::set<std::string> markers{""};
  for (const auto& marker : options.unlabelled) markers.insert(value_key(marker));

  SiteLabels labels{.site_rows = cells.rows};
  std::set<std::string> classes;
  constexpr std::int64_t no_label = -1;
  std::map<std::string, std::string> renamed;
  for (const auto& [from, to] : options.mapping.classes) renamed[value_key(from)] = to;
  const auto add_spelling = [&](std::string text, Index row) -> std::int64_t {
    if (std::ssize(text) > limits::name_bytes)
      throw InputError("{}: the label is longer than {} bytes, which is the limit; check label_column under [data]",
                       cells.place(row), limits::name_bytes);
    if (!is_utf8(text)) throw InputError("{}: {}, or in an array save labels as str", cells.place(row), not_utf8(text));
    if (const auto other = renamed.find(value_key(text)); other != renamed.end()) text = other->second;
    const auto key = value_key(text);
    if (markers.contains(key) || (regression && is_missing(key))) return no_label;
    if (regression) {
      const auto number = cells.number(row);
      if (!number || std::abs(*number) > limits::number)
        throw InputError("{}: regression needs a number, not {}; correct it, or add it to unlabelled under [data]",
                         cells.place(row), quote(text));
      labels.values.push_back(*number);
    } else if (classes.insert(key); std::ssize(classes) > limits::classes) {
      throw InputError(R"({}: there are more than {} classes, which is the limit; check label_column under [data], or )"
                       R"(set task = "regression" under [job])",
                       cells.place(row), limits::classes);
    }
    labels.texts.push_back(text);
    return std::ssize(labels.texts) - 1;
  };

  std::unordered_map<std::string, std::int64_t> spellings;
  for (Index row = 0; row < cells.rows; ++row) {
    const auto [entry, is_new] = spellings.try_emplace(cells.text(row));
    if (is_new) entry->second = add_spelling(entry->first, row);
    if (entry->second == no_label) continue;
    labels.rows.push_back(row);
    labels.spellings.push_back(entry->second);
  }
  if (regression) drop_missing_codes(labels, options);
  return labels;
}

void require_label_count(const InputFile& file, Index labels, Index rows) {
  if (labels != rows)
    throw InputError(
        "{} has {} labels, but the data has {} rows; give one for each row, empty or a marker if it has none",
        file.name(), labels, rows);
}

/// For each row of `data`, the row of `labels` with its id, or -1.
std::vector<Index> match_ids(const Table& data, const Table& labels) {
  std::unordered_map<std::string, Index> by_id;
  const auto id = [](const Table& table, Index row) { return table.cell(row, *table.id_column()).text(); };
  for (Index row = 0; row < data.rows(); ++row)
    if (!by_id.emplace(id(data, row), row).second)
      throw InputError("{}: the id {} is used twice, so labels cannot be matched to it; give each row its own",
                       data.place(row), quote(id(data, row)));
  std::vector<Index> matches(data.rows(), -1);
  for (Index row = 0; row < labels.rows(); ++row) {
    const auto found = by_id.find(id(labels, row));
    if (found == by_id.end() || matches[found->second] >= 0)
      throw InputError("{}: the id {} is {} {}; correct or remove the row", labels.place(row), quote(id(labels, row)),
                       found == by_id.end() ? "not in" : "labelled twice for", data.file_name());
    matches[found->second] = row;
  }
  return matches;
}

/// A label on each line, where a blank line is a row without one. Nothing if a line has several cells.
std::optional<std::vector<Cell>> single_cells(std::string_view text, Index rows) {
  std::vector<Cell> cells;
  for (CsvScanner scanner(text, '\0'); !scanner.done() && std::ssize(cells) <= 2 * rows + 1; scanner.next_cell()) {
    const Cell cell = cells.emplace_back(scanner.cell());
    const bool several = !cell.quoted && cell.raw.find_first_of(",;\t") != std::string_view::npos;
    if (cell.broken || several) return std::nullopt;
  }
  return cells;
}

LabelCells cells_of(const Table& table, Index column) {
  return {table.rows(), [&table, column](Index row) { return table.cell(row, column).text(); },
          [&table](Index row) { return table.place(row); },
          [&table, column](Index row) { return table.number(row, column); }};
}

}  // namespace

bool names_no_label(std::string_view key) {
  const auto markers = {"-1", "unknown", "unlabelled", "unlabeled", "tbd", "todo", "pending", "??"};
  return is_missing(key) || std::ranges::find(markers, key) != markers.end();
}

void refuse_marker_beside_blanks(const Table& table, const SiteLabels& labels, const config::Data& options) {
  if (!table.label_column() || options.unlabelled != config::Data().unlabelled || labels.rows.empty() ||
      std::ranges::any_of(options.mapping.classes, [](const auto& pair) { return folded(pair.first) == "na"; }))
    return;
  Index blanks = 0;
  Index marked = 0;
  Index first = 0;
  for (Index row = table.rows(); row-- > 0;) {
    const std::string_view cell = table.cell(row, *table.label_column()).raw;
    blanks += cell.empty();
    if (cell != "NA" && cell != "Na") continue;
    ++marked;
    first = row;
  }
  if (marked >= 3 && 3 * marked < blanks && marked <= 4 * std::ssize(labels.rows))
    throw DoubtfulLabel(
        R"({}: the label NA may be a class, as most rows without a label are left empty. If it is one, write under [data])"
        "\n  unlabelled = [\"\"]\nIf it stands for no label, write\n  unlabelled = [\"\", \"NA\"]",
        table.place(first));
}

SiteLabels labels_in_table(const Table& table, const config::Data& options, config::Task task) {
  if (!table.label_column()) return {.site_rows = table.rows()};
  return collect_labels(cells_of(table, *table.label_column()), options, task);
}

SiteLabels labels_in_file(const InputFile& file, Index rows, const Table* data, const config::Data& options,
                          config::Task task) {
  if (Array::recognises(file)) {
    const Array array(file);
    if (array.columns() != 1)
      throw InputError("{} has {} columns; save one label for each row", file.name(), array.columns());
    require_label_count(file, array.rows(), rows);
    return collect_labels({rows, [&](Index row) { return array.text(row); },
                           [&](Index row) { return fmt::format("{}: row {}", file.name(), row + 1); },
                           [&](Index row) { return plain_number(array.text(row)); }},
                          options, task);
  }

  const InputFile decoded = file.decoded(options.encoding);
  if (auto cells = single_cells(text_of(decoded), rows)) {
    const bool header = !cells->empty() && lists({options.label_column, "label"}, cells->front().raw);
    if (header) cells->erase(cells->begin());
    require_label_count(file, std::ssize(*cells), rows);
    return collect_labels({rows, [&](Index row) { return (*cells)[row].text(); },
                           [&](Index row) { return fmt::format("{}:{}", file.name(), row + (header ? 2 : 1)); },
                           [&](Index row) { return plain_number((*cells)[row].raw); }},
                          options, task);
  }

  config::Data of_labels = options;
  of_labels.mapping = {};
  const Table table(file, of_labels);
  if (!table.label_column())
    throw InputError("{} has no column {}; name the labels' column with label_column under [data]", file.name(),
                     quote(options.label_column));
  const LabelCells cells = cells_of(table, *table.label_column());
  if (!data || !data->id_column() || !table.id_column()) {
    require_label_count(file, table.rows(), rows);
    return collect_labels(cells, options, task);
  }
  const auto matches = match_ids(*data, table);
  return collect_labels(
      {rows, [&](Index row) { return matches[row] < 0 ? "" : cells.text(matches[row]); },
       [&](Index row) { return cells.place(matches[row]); }, [&](Index row) { return cells.number(matches[row]); }},
      options, task);
}

}  // namespace labelmesh::io
