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
}

}  // namespace labelmesh::config

namespace labelmesh::io {

void to_json(nlohmann::json& json, const Schema& schema) {
  json = {{"features", schema.features}, {"columns", nlohmann::json::array()}};
  for (const auto& column : schema.columns)
    json["columns"].push_back({{"name", column.name}, {"categories", column.categories}});
}

void from_json(const nlohmann::json& json, Schema& schema) {
  schema = {.features = json.at("features")};
  for (const auto& column : json.at("columns")) schema.columns.push_back({column.at("name"), column.at("categories")});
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
}

}  // namespace labelmesh::math
