#include "config/data.hpp"

#include <charconv>
#include <cmath>

namespace labelmesh::config {
namespace {

std::vector<double> read_numbers(Section& section, const std::string& key, std::vector<std::string>& texts) {
  section.texts(key, texts);
  std::vector<double> numbers(texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const char* const end = texts[i].data() + texts[i].size();
    if (texts[i].empty() || std::from_chars(texts[i].data(), end, numbers[i]).ptr != end || !std::isfinite(numbers[i]))
      section.refuse(key, fmt::format("must hold numbers, and {} is none", toml_string(texts[i])));
  }
  return numbers;
}

void read_renaming(Section& section, const std::string& key, Renaming& renaming) {
  section.table(key, [&](Section& pairs) {
    for (const std::string& from : pairs.keys()) pairs.text(from, renaming.emplace_back(from, "").second);
  });
}

}  // namespace

void read(Section& section, Mapping& mapping) {
  read_renaming(section, "rename", mapping.rename);
  section.table("values", [&](Section& columns) {
    for (const std::string& column : columns.keys())
      read_renaming(columns, column, mapping.values.emplace_back(Recoding{column}).values);
  });
  section.table("units", [&](Section& columns) {
    for (const std::string& column : columns.keys()) {
      std::vector<std::string> texts;
      const std::vector<double> numbers = read_numbers(columns, column, texts);
      if (numbers.empty() || numbers.size() > 2 || !(std::abs(numbers[0]) > 1e-20 && std::abs(numbers[0]) < 1e20))
        columns.refuse(column, "must be a factor other than 0, or a factor and an offset such as [1.8, 32]");
      mapping.units.push_back({column, numbers[0], numbers.size() > 1 ? numbers[1] : 0});
    }
  });
  read_renaming(section, "classes", mapping.classes);
  section.texts("accept", mapping.accept);
}

void read(Section& section, Data& data) {
  section.text("label_column", data.label_column);
  section.text("id_column", data.id_column);
  section.texts("ignore_columns", data.ignore_columns);
  section.texts("unlabelled", data.unlabelled);
  section.choice("scale", data.scale, scale_names);
  section.choice("metric", data.metric, metric_names);
  section.texts("number_columns", data.number_columns);
  section.texts("category_columns", data.category_columns);
  section.choice("decimal_mark", data.decimal_mark, decimal_mark_names);
  section.text("encoding", data.encoding);
  section.text("subject_column", data.subject_column);
  read_numbers(section, "missing_codes", data.missing_codes);
  read_numbers(section, "real_values", data.real_values);
  section.table("time_columns", [&](Section& columns) {
    for (const std::string& column : columns.keys())
      columns.choice(column, data.time_columns.emplace_back(TimeColumn{column}).use, time_use_names);
  });
}

}  // namespace labelmesh::config
