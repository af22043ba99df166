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

/// A column counts as missing at the sites that lack it.
std::vector<std::string> sites_without(const ColumnReports& column, std::span<const Survey* const> tables,
                                       Schema& schema) {
  std::vector<std::string> sites;
  for (const auto* table : tables)
    if (std::ranges::none_of(column.of_site, [&](const auto& report) { return report.first == table; })) {
      sites.push_back(table->site);
      schema.notes.push_back(fmt::format("site {} has no column {}, so it counts as missing there", quote(table->site),
                                         quote(column.name)));
    }
  return sites;
}

/// A site that lacks one column, and has another that some site lacks, has most likely named it in another way.
void refuse_other_names(const Schema& schema, std::span<const Survey* const> tables, const Acceptance& accepts) {
  for (const auto* table : tables) {
    Index lacking = 0;
    for (const SchemaColumn& gone : schema.columns) {
      if (!gone.is_lacking_at(table->site) || accepts(table->site, gone.name)) continue;
      ++lacking;
      for (const SchemaColumn& own : schema.columns)
        if (!own.is_lacking_at(table->site) && own.lacking.size() >= gone.lacking.size() &&
            own.lacking.size() + gone.lacking.size() == tables.size() &&
            own.categories.empty() == gone.categories.empty() &&
            std::ranges::none_of(own.lacking,
                                 [&](const auto& site) { return gone.is_lacking_at(site) || accepts(site, own.name); }))
          throw InputError(
              "site {0} has no column {1}, which site {2} has, and has {3} instead. If they are the same, add to the "
              "[[client]] table of {0}\n  rename = {{ {4} = {5} }}\nIf not, add\n  accept = [{5}]",
              quote(table->site), quote(gone.name), quote(own.lacking.front()), quote(own.name),
              config::toml_string(own.name), config::toml_string(gone.name));
    }
    if (2 * lacking > std::ssize(schema.columns))
      throw InputError(
          "site {} lacks {} of the {} columns; check that it has the right file. If it has, add to its [[client]] "
          "table\n  accept = [\"*\"]",
          quote(table->site), lacking, schema.columns.size());
  }
}

std::string some_values(const std::vector<std::string>& categories, bool as_keys) {
  std::vector<std::string> shown;
  for (const std::string& category : std::span(categories).first(std::min<std::size_t>(categories.size(), 6)))
    shown.push_back(config::toml_string(category) + (as_keys ? " = ..." : ""));
  return fmt::to_string(fmt::join(shown, ", "));
}

/// The categories of all sites; none if the column is left out.
std::vector<std::string> agree_on_categories(const ColumnReports& column, bool stated, const Acceptance& accepts,
                                             Schema& schema) {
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
  for (const auto& [site, report] : column.of_site) {
    // As many values as the others have, and all of them other ones.
    if (std::ranges::count(apart, site) == 0 || 2 * report->categories.size() != sites_of.size() ||
        report->categories.size() < 2 || stated || accepts(site->site, column.name))
      continue;
    std::vector<std::string> usual;
    for (const auto& entry : sites_of)
      if (std::ranges::count(report->categories, entry.first) == 0) usual.push_back(entry.first);
    throw InputError(
        "column {} holds {} at site {}, but {} at the others. If they mean the same, complete this line, and add it to "
        "that site's [[client]] table:\n  values = {{ {} = {{ {} }} }}\nIf not, add\n  accept = [{}]",
        quote(column.name), some_values(report->categories, false), quote(site->site), some_values(usual, false),
        config::toml_string(column.name), some_values(report->categories, true), config::toml_string(column.name));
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
                     const Acceptance& accepts, Schema& schema) {
  const Survey* numbers = column.site_with(ColumnKind::numbers);
  const Survey* distinct = column.site_with(ColumnKind::distinct_numbers);
  const Survey* identifier = column.site_with(ColumnKind::identifier);
  const Survey* free_text = column.site_with(ColumnKind::free_text);
  const Survey* words = free_text ? free_text : column.site_with(ColumnKind::categories);
  if (column.name.empty()) {
    schema.notes.emplace_back("a column without a name is left out, as an index");
  } else if (column.site_with(ColumnKind::times)) {
    if (std::ranges::none_of(options.time_columns, [&](const auto& used) { return lists({used.column}, column.name); }))
      column.leave_out("it holds dates or times; to use it, add it to time_columns under [data]", schema);
  } else if (identifier && !numbers) {
    column.leave_out("it looks like an id; to use it, add it to number_columns or category_columns under [data]",
                     schema);
  } else if (words && (numbers || distinct)) {
    const auto report = std::ranges::find(column.of_site, words, [](const auto& each) { return each.first; });
    const auto& categories = report->second->categories;
    throw InputError(
        "column {} holds numbers at site {}, but text at site {}. {}Otherwise add it to ignore_columns under [data]",
        quote(column.name), quote((numbers ? numbers : distinct)->site), quote(words->site),
        categories.empty()
            ? "Write it in one way. "
            : fmt::format("Give each text its number in this line, and add it to the [[client]] table of "
                          "{}:\n  values = {{ {} = {{ {} }} }}\n",
                          quote(words->site), config::toml_string(column.name), some_values(categories, true)));
  } else if (free_text) {
    column.leave_out("it looks like free text; to use it, add it to category_columns under [data]", schema);
  } else if (words) {
    auto categories = agree_on_categories(column, lists(options.category_columns, column.name), accepts, schema);
    if (categories.empty()) return;
    schema.features += std::ssize(categories);
    schema.columns.push_back({column.name, std::move(categories), sites_without(column, tables, schema)});
  } else if (numbers || distinct) {
    if (identifier || (!numbers && distinct->rows >= 20))
      schema.notes.push_back(
          fmt::format("column {} is used, though its whole numbers all differ; if it is an id, add it to "
                      "ignore_columns under [data], and if not, to number_columns",
                      quote(column.name)));
    ++schema.features;
    schema.columns.push_back({column.name, {}, sites_without(column, tables, schema)});
  } else {
    column.leave_out("it is empty", schema);
  }
}

Schema agree_on_tables(std::span<const Survey* const> tables, const config::Data& options, const Acceptance& accepts,
                       bool all_have_spoken) {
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
  for (const config::TimeColumn& wanted : options.time_columns)
    if (!by_name.contains(folded(wanted.column)))
      throw InputError("no site has the column {} that time_columns names; check its spelling", quote(wanted.column));

  Schema schema;
  for (const auto& column : columns) agree_on_column(column, tables, options, accepts, schema);
  refuse_other_names(schema, tables, accepts);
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

Schema agree_on_columns(std::span<const Survey> surveys, const config::Data& options, const Acceptance& accepts) {
  if (!accepts) return agree_on_columns(surveys, options, [](const auto&, const auto&) { return false; });
  std::vector<const Survey*> tables;
  for (const auto& survey : surveys)
    if (survey.is_table) tables.push_back(&survey);
  const auto speaker = std::ranges::find(surveys, false, &Survey::is_silent);
  if (speaker == surveys.end())
    throw InputError(
        "no site has enough subjects for a group, so none releases anything; add rows, or if the sites may send their "
        "rows, add the line min_group = 1 under [privacy]");
  const Survey& first = tables.empty() ? *speaker : *tables.front();
  Schema schema = tables.empty()
                      ? Schema{.features = first.columns}
                      : agree_on_tables(tables, options, accepts, std::ranges::none_of(surveys, &Survey::is_silent));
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
    scaling.indicator.insert(scaling.indicator.end(), column.width(), !column.categories.empty());
  return scaling;
}

}  // namespace labelmesh::io
