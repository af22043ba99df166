#include "io/release/release_files.hpp"

#include <fmt/format.h>

#include "io/data/csv_writer.hpp"
#include "io/files.hpp"
#include "io/release/site_columns.hpp"

namespace labelmesh::io {
namespace {

std::string heading_of(const GroupColumn& column) {
  return column.is_category() ? column.name + "=" + column.category : column.name;
}

RowId number_of(const SiteRelease& made, Index group) { return made.numbers.empty() ? group + 1 : made.numbers[group]; }

std::string groups_csv(const SiteRelease& made, std::span<const GroupColumn> columns, const math::Features* means,
                       std::span<const double> origins) {
  const Release& release = *made.release;
  const SiteLabels& labels = release.labels;
  std::string text = "group,rows";
  for (const std::string& name : labels.texts) append_csv_cell(text += ',', "label:" + name);
  for (const GroupColumn& column : columns) append_csv_cell(text += ',', heading_of(column));
  text += '\n';
  Matrix row(1, columns.size());
  std::size_t label = 0;
  for (Index group = 0; group < release.groups(); ++group) {
    std::vector<Index> counts(labels.texts.size());
    for (; label < labels.rows.size() && labels.rows[label] == group; ++label) ++counts[labels.spellings[label]];
    text += fmt::format("{},{}", number_of(made, group), release.of_rows ? 1 : release.sizes[group]);
    for (const Index count : counts) (text += ',') += std::to_string(count);
    if (!columns.empty()) means->read(group, row);
    for (Index j = 0; j < row.cols(); ++j) {
      text += ',';
      if (std::isnan(row(j))) continue;
      if (!origins.empty() && origins[j] != 0)
        fmt::format_to(std::back_inserter(text), "{:.15g}", origins[j] + row(j));
      else if (row(j) == 0)
        text += '0';
      else
        fmt::format_to(std::back_inserter(text), "{}", row(j));
    }
    text += '\n';
  }
  return text;
}

std::string columns_csv(const Survey& survey, std::span<const GroupColumn> columns, const VectorD& deviations) {
  const config::Names kinds{"empty",     "numbers", "whole numbers that all differ", "id", "category",
                            "free text", "times"};
  std::string text = "column,holds,released,deviation\n";
  for (Index j = 0; j < std::ssize(columns); ++j)
    append_csv_row(text,
                   {heading_of(columns[j]), config::name_of(columns[j].kind, kinds), "yes",
                    j < deviations.size() && !columns[j].is_category() ? fmt::to_string(float(deviations[j])) : ""});
  for (const SurveyColumn& column : survey.named)
    if (column.kind != ColumnKind::numbers && column.kind != ColumnKind::distinct_numbers && column.categories.empty())
      append_csv_row(text, {column.name, config::name_of(column.kind, kinds), "no", ""});
  return text;
}

std::string members_csv(const SiteRelease& made, const SiteData& data) {
  std::string text = "id,group\n";
  for (RowId row = 0; row < data.rows(); ++row) {
    const RowId group = made.release->of_rows ? row : made.group_of_row[row];
    append_csv_row(text, {data.id(row), group == no_group ? "" : std::to_string(number_of(made, group))});
  }
  return text;
}

}  // namespace

void write_release(const std::filesystem::path& folder, const SiteRelease& made, const SiteData& data,
                   const config::Data& options) {
  if (const auto* groups = dynamic_cast<const GroupRelease*>(made.release.get())) {
    write_file(folder / "groups.csv", groups_csv(made, groups->columns(), &groups->means(), groups->origins));
    write_file(folder / "columns.csv", columns_csv(groups->survey(), groups->columns(), groups->deviations()));
  } else {
    const SiteColumns columns(data, {}, options);
    write_file(folder / "groups.csv", groups_csv(made, columns.list, columns.rows.get(), columns.origins),
               Access::owner_only);
    write_file(folder / "columns.csv", columns_csv(columns.survey, columns.list, {}));
  }
  write_file(folder / "members.csv", members_csv(made, data), Access::owner_only);
}

}  // namespace labelmesh::io
