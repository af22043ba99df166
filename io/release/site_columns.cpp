#include "io/release/site_columns.hpp"

#include <map>

#include "io/data/text.hpp"
#include "math/release/views.hpp"

namespace labelmesh::io {
namespace {

std::string key_of(const GroupColumn& column) {
  return column_key(column.name, column.is_category() ? std::optional(column.category) : std::nullopt);
}

}  // namespace

std::string column_key(const std::string& name, const std::optional<std::string>& category) {
  return category ? folded(name) + '\n' + *category : folded(name);
}

std::vector<std::string> keys_of(std::span<const GroupColumn> columns) {
  std::vector<std::string> keys(columns.size());
  std::ranges::transform(columns, keys.begin(), key_of);
  return keys;
}

SiteColumns::SiteColumns(const SiteData& data, const StoredGroups& store, const config::Data& options)
    : survey(data.survey()) {
  std::map<std::string, Index> by_key;
  for (Index column = 0; column < std::ssize(store.columns); ++column) by_key[key_of(store.columns[column])] = column;

  Schema schema;
  for (Index j = 0; !survey.is_table && j < survey.columns; ++j) list.push_back({fmt::format("x{}", j + 1)});
  for (SurveyColumn& column : survey.named) {
    // The first judgement of a column of numbers stands, or each change of it would tell of the newest row.
    const auto known = by_key.find(column_key(column.name, std::nullopt));
    if (known != by_key.end() && column.kind != ColumnKind::empty && column.kind <= ColumnKind::identifier)
      column.kind = store.columns[known->second].kind;
    const bool numbers = column.kind == ColumnKind::numbers || column.kind == ColumnKind::distinct_numbers;
    if (numbers) list.push_back({column.name, "", column.kind});
    for (const std::string& category : column.categories) list.push_back({column.name, category, column.kind});
    if (numbers || !column.categories.empty()) schema.columns.push_back({column.name, column.categories});
  }
  schema.features = count();
  origins = schema.origins = data.origins(schema);
  if (!list.empty()) rows = data.features(schema);
  scaling = scaling_options(schema, options);
  for (const GroupColumn& column : list) {
    const auto known = by_key.find(key_of(column));
    stored.push_back(known == by_key.end() ? -1 : known->second);
  }
}

std::vector<Index> SiteColumns::unknown() const {
  std::vector<Index> columns;
  for (Index j = 0; j < count(); ++j)
    if (stored[j] < 0) columns.push_back(j);
  return columns;
}

std::vector<Index> SiteColumns::absent(const StoredGroups& store) const {
  std::vector<std::uint8_t> present(store.columns.size());
  for (const Index column : stored)
    if (column >= 0) present[column] = 1;
  std::vector<Index> columns;
  for (Index column = 0; column < std::ssize(present); ++column)
    if (!present[column]) columns.push_back(column);
  return columns;
}

std::unique_ptr<math::Features> SiteColumns::identifying(const StoredGroups& store) const {
  std::vector<Index> source(store.columns.size(), -1);
  for (Index j = 0; j < count(); ++j)
    if (stored[j] >= 0) source[stored[j]] = j;
  const auto gone = absent(store);
  if (const auto come = unknown(); come.size() == gone.size())
    for (std::size_t i = 0; i < gone.size(); ++i) source[gone[i]] = come[i];
  std::vector<math::ChosenColumns::Choice> choices;
  for (std::size_t column = 0; column < source.size(); ++column)
    if (const GroupColumn& known = store.columns[column]; known.identifies)
      choices.push_back({source[column], known.is_category() ? 0 : NAN, known.gain, known.offset});
  return std::make_unique<math::ChosenColumns>(*rows, std::move(choices));
}

}  // namespace labelmesh::io
