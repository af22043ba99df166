#include "io/data/schema.hpp"

#include <algorithm>
#include <map>

#include <fmt/ranges.h>

#include "io/data/column_survey.hpp"
#include "io/data/limits.hpp"
#include "io/data/text.hpp"

namespace labelmesh::io {
namespace {

/// What the sites with tables say of one column.
struct ColumnReports {
  std::string name;
  std::vector<std::pair<const Survey*, const SurveyColumn*>> of_site;

  const Survey* site_with(ColumnKind kind) const {
    const auto found = std::ranges::find_if(of_site, [&](const auto& report) { return report.second->kind == kind; });
    return found == of_site.end() ? nullptr : found->first;
  }

  void leave_out(std::string_view reason, Schema& schema) const {
    schema.notes.push_back(fmt::format("column {} is left out: {}", quote(name), reason));
  }
};

void require_everywhere(const ColumnReports& column, std::span<const Survey* const> tables) {
  for (const auto* table : tables)
    if (std::ranges::none_of(column.of_site, [&](const auto& report) { return report.first == table; }))
      throw InputError(
          "site {} has no column {}, which site {} has; add it, or add its name to ignore_columns under [data]",
          quote(table->site), quote(column.name), quote(column.of_site[0].first->site));
}

/// The categories of all sites; none if the column is left out.
std::vector<std::string> agree_on_categories(const ColumnReports& column, bool stated, Schema& schema) {
  std::map<std::string, int> sites_of;
  int sites = 0;
  for (const auto& [site, report] : column.of_site) {
    sites += report->categories.empty() ? 0 : 1;
    for (const auto& category : report->categories) ++sites_of[category];
  }
  std::vector<const Survey*> apart;
  for (const auto& [site, report] : column.of_site)
    if (sites > 1 && !report->categories.empty() &&
        std::ranges::all_of(report->categories, [&](const std::string& category) { return sites_of[category] == 1; }))
      apart.push_back(site);

  if (sites_of.empty() || std::ssize(sites_of) > limits::categories) {
    column.leave_out("it is free text, or has too many different values", schema);
    return {};
  }
  if (std::ssize(apart) == sites && !stated) {
    column.leave_out("no two sites share a value, so it would only tell the sites apart", schema);
    return {};
  }
  schema.notes.push_back(fmt::format("column {} holds {} categories", quote(column.name), sites_of.size()));
  for (const auto* site : apart)
    schema.notes.push_back(fmt::format("site {} shares no value of column {} with the others; check its spellings",
                                       quote(site->site), quote(column.name)));
  std::vector<std::string> categories;
  categories.reserve(sites_of.size());
  for (const auto& entry : sites_of) categories.push_back(entry.first);
  return categories;
}

void agree_on_column(const ColumnReports& column, std::span<const Survey* const> tables, const config::Data& options,
                     Schema& schema) {
  const Survey* numbers = column.site_with(ColumnKind::numbers);
  const Survey* distinct = column.site_with(ColumnKind::distinct_numbers);
  const Survey* identifier = column.site_with(ColumnKind::identifier);
  const Survey* free_text = column.site_with(ColumnKind::free_text);
  const Survey* words = free_text ? free_text : column.site_with(ColumnKind::categories);
  if (column.name.empty()) {
    schema.notes.emplace_back("a column without a name is left out, as an index");
  } else if (identifier && !numbers) {
    column.leave_out("it looks like an id; to use it, add it to number_columns or category_columns under [data]",
                     schema);
  } else if (words && (numbers || distinct)) {
    throw InputError(
        "column {} holds numbers at site {}, but text at site {}; write it in one way, or add it to category_columns "
        "or ignore_columns under [data]",
        quote(column.name), quote((numbers ? numbers : distinct)->site), quote(words->site));
  } else if (free_text) {
    column.leave_out("it looks like free text; to use it, add it to category_columns under [data]", schema);
  } else if (words) {
    auto categories = agree_on_categories(column, lists(options.category_columns, column.name), schema);
    if (categories.empty()) return;
    require_everywhere(column, tables);
    schema.features += std::ssize(categories);
    schema.columns.push_back({column.name, std::move(categories)});
  } else if (numbers || distinct) {
    require_everywhere(column, tables);
    if (identifier || (!numbers && distinct->rows >= 20))
      schema.notes.push_back(
          fmt::format("column {} is used, though its whole numbers all differ; if it is an id, add it to "
                      "ignore_columns under [data], and if not, to number_columns",
                      quote(column.name)));
    ++schema.features;
    schema.columns.push_back({column.name});
  } else {
    column.leave_out("it is empty", schema);
  }
}

Schema agree_on_tables(std::span<const Survey* const> tables, const config::Data& options, bool all_have_spoken) {
  std::vector<ColumnReports> columns;
  std::map<std::string, std::size_t> by_name;
  for (const auto* table : tables)
    for (const auto& column : table->named) {
      const auto [entry, is_new] = by_name.try_emplace(folded(column.name), columns.size());
      if (is_new) columns.push_back({column.name});
      columns[entry->second].of_site.emplace_back(table, &column);
    }
  // A slip in one of these lists would otherwise leave the column in use as it was.
  for (const auto* list : {&options.number_columns, &options.category_columns})
    for (const auto& name : *list)
      if (!by_name.contains(folded(name)))
        throw InputError("no site has the feature column {} that [data] names; check its spelling", quote(name));
  for (const auto& name : options.ignore_columns)
    if (all_have_spoken &&
        std::ranges::none_of(tables, [&](const Survey* table) { return lists(table->ignored, name); }))
      throw InputError("no site has the column {} that ignore_columns names; check its spelling", quote(name));

  Schema schema;
  for (const auto& column : columns) agree_on_column(column, tables, options, schema);
  if (schema.features == 0)
    throw InputError(
        "no column is left to use as a feature; give the tables columns of numbers or categories, with "
        "commas, semicolons or tabs between them{}{}",
        schema.notes.empty() ? "" : "\n  ", fmt::join(schema.notes, "\n  "));
  if (schema.features > limits::columns)
    throw InputError("the columns and their categories make {} features, and the limit is {}; ignore some columns",
                     schema.features, limits::columns);
  return schema;
}

}  // namespace

Schema agree_on_columns(std::span<const Survey> surveys, const config::Data& options) {
  std::vector<const Survey*> tables;
  for (const auto& survey : surveys)
    if (survey.is_table) tables.push_back(&survey);
  const auto speaker = std::ranges::find(surveys, false, &Survey::is_silent);
  if (speaker == surveys.end())
    throw InputError(
        "no site has enough subjects for a group, so none releases anything; add rows, or if the sites may send their "
        "rows, add the line min_group = 1 under [privacy]");
  const Survey& first = tables.empty() ? *speaker : *tables.front();
  Schema schema = tables.empty() ? Schema{.features = first.columns}
                                 : agree_on_tables(tables, options, std::ranges::none_of(surveys, &Survey::is_silent));
  for (const auto& survey : surveys) {
    if (survey.is_table || survey.is_silent()) continue;
    if (survey.columns != schema.features)
      throw InputError("site {} has {} features, but site {} has {}; give all sites the same ones", quote(survey.site),
                       survey.columns, quote(first.site), schema.features);
    if (first.is_table)
      schema.notes.push_back(fmt::format("the array of site {} is taken to have the columns of site {}, in their order",
                                         quote(survey.site), quote(first.site)));
  }
  return schema;
}

math::ScalingOptions scaling_options(const Schema& schema, const config::Data& options) {
  using Rule = math::ScalingOptions::Rule;
  math::ScalingOptions scaling{.cosine = options.metric == config::Metric::cosine};
  if (options.scale == config::Scale::standard) scaling.rule = Rule::standard;
  if (options.scale == config::Scale::none) scaling.rule = Rule::none;
  for (const auto& column : schema.columns)
    scaling.indicator.insert(scaling.indicator.end(), std::max<std::size_t>(column.categories.size(), 1),
                             !column.categories.empty());
  return scaling;
}

}  // namespace labelmesh::io
