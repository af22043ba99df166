#include "io/data/json.hpp"

#include <nlohmann/json.hpp>

namespace labelmesh::config {

constexpr std::array<std::string_view, 3> decimal_marks{"auto", "point", "comma"};

void to_json(nlohmann::json& json, const Data& data) {
  json = {{"label_column", data.label_column},
          {"id_column", data.id_column},
          {"ignore_columns", data.ignore_columns},
          {"unlabelled", data.unlabelled},
          {"number_columns", data.number_columns},
          {"category_columns", data.category_columns},
          {"decimal_mark", decimal_marks.at(static_cast<std::size_t>(data.decimal_mark))},
          {"encoding", data.encoding}};
  // Files of version 1 may lack these.
  const auto add = [&](const char* key, const auto& list) {
    if (!list.empty()) json[key] = list;
  };
  add("subject_column", data.subject_column);
  add("missing_codes", data.missing_codes);
  add("real_values", data.real_values);
  add("rename", data.mapping.rename);
  add("classes", data.mapping.classes);
  for (const auto& [column, use] : data.time_columns) json["time_columns"][column] = name_of(use, time_use_names);
  for (const auto& [column, values] : data.mapping.values) json["values"][column] = values;
  for (const auto& [column, factor, offset] : data.mapping.units) json["units"][column] = {factor, offset};
}

void from_json(const nlohmann::json& reading, Data& data) {
  reading.at("label_column").get_to(data.label_column);
  reading.at("id_column").get_to(data.id_column);
  reading.at("ignore_columns").get_to(data.ignore_columns);
  reading.at("unlabelled").get_to(data.unlabelled);
  reading.at("number_columns").get_to(data.number_columns);
  reading.at("category_columns").get_to(data.category_columns);
  reading.at("encoding").get_to(data.encoding);
  const auto* mark = std::ranges::find(decimal_marks, reading.at("decimal_mark").get<std::string>());
  if (mark == decimal_marks.end()) throw std::invalid_argument("its decimal mark is unknown");
  data.decimal_mark = static_cast<DecimalMark>(mark - decimal_marks.begin());
  const auto take = [&](const char* key, auto& list) {
    if (reading.contains(key)) reading[key].get_to(list);
  };
  take("subject_column", data.subject_column);
  take("missing_codes", data.missing_codes);
  take("real_values", data.real_values);
  take("rename", data.mapping.rename);
  take("classes", data.mapping.classes);
  std::map<std::string, std::string> times;
  std::map<std::string, Renaming> values;
  std::map<std::string, std::pair<double, double>> units;
  take("time_columns", times);
  take("values", values);
  take("units", units);
  for (const auto& [column, use] : times) {
    const auto found = std::ranges::find(time_use_names, use);
    if (found == time_use_names.end()) throw std::invalid_argument("its use of a time column is unknown");
    data.time_columns.push_back({column, TimeUse(found - time_use_names.begin())});
  }
  for (const auto& [column, pairs] : values) data.mapping.values.push_back({column, pairs});
  for (const auto& [column, unit] : units) data.mapping.units.push_back({column, unit.first, unit.second});
}

}  // namespace labelmesh::config

namespace labelmesh::io {

void to_json(nlohmann::json& json, const Schema& schema) {
  json = {{"features", schema.features}, {"columns", nlohmann::json::array()}};
  for (const auto& column : schema.columns) {
    json["columns"].push_back({{"name", column.name}, {"categories", column.categories}});
    if (!column.lacking.empty()) json["columns"].back()["optional"] = true;
  }
  if (!schema.origins.empty()) json["origins"] = schema.origins;
  if (schema.figures.size() > 0)
    json["figures"] = std::vector(schema.figures.data(), schema.figures.data() + schema.figures.size());
}

void from_json(const nlohmann::json& json, Schema& schema) {
  schema = {.features = json.at("features")};
  Index features = 0;
  for (const auto& column : json.at("columns")) {
    schema.columns.push_back(
        {column.at("name"), column.at("categories"), std::vector<std::string>(column.value("optional", false))});
    features += schema.columns.back().width();
  }
  schema.origins = json.value("origins", std::vector<double>());
  // JSON writes the figures of an empty column as null.
  std::vector<float> figures;
  for (const auto& figure : json.value("figures", nlohmann::json::array()))
    figures.push_back(figure.is_null() ? NAN : figure.get<float>());
  if ((features != 0 && features != schema.features) ||
      (!schema.origins.empty() && std::ssize(schema.origins) != schema.features) ||
      (!figures.empty() && std::ssize(figures) != figure_count * schema.features))
    throw std::invalid_argument("its columns have lists of different lengths");
  if (!figures.empty()) schema.figures = Matrix::Map(figures.data(), figure_count, schema.features);
}

}  // namespace labelmesh::io

namespace labelmesh::math {

void to_json(nlohmann::json& json, const Scaling& scaling) {
  const auto list = [](const Vector& values) { return std::vector<float>(values.begin(), values.end()); };
  json = {{"centre", list(scaling.centre)},
          {"factor", list(scaling.factor)},
          {"unit_length", scaling.unit_length},
          {"standardised", scaling.standardised}};
  if (scaling.deviation > 0) json["deviation"] = scaling.deviation;
  if (scaling.precision.size() > 0) json["precision"] = list(scaling.precision.reshaped());
}

void from_json(const nlohmann::json& json, Scaling& scaling) {
  const auto vector = [&](const char* key) -> Vector {
    const std::vector<float> values = json.at(key);
    if (values.size() != json.at("centre").size())
      throw std::invalid_argument("its scaling has lists of different lengths");
    return Vector::Map(values.data(), std::ssize(values));
  };
  scaling = {vector("centre"), vector("factor"), json.at("unit_length"), json.at("standardised"),
             json.value("deviation", 0.F)};
  const std::vector<float> precision = json.value("precision", std::vector<float>());
  const Index size = precision.empty() ? 0 : scaling.centre.size();
  if (std::ssize(precision) != size * size) throw std::invalid_argument("its scaling has lists of different lengths");
  scaling.precision = Matrix::Map(precision.data(), size, size);
}

}  // namespace labelmesh::math
