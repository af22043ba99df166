#include <charconv>

#include <nlohmann/json.hpp>

#include "io/data/json.hpp"
#include "io/files.hpp"
#include "io/model/model.hpp"
#include "io/model/run_model.hpp"

namespace labelmesh::io {
namespace {

using nlohmann::json;

constexpr const char* model_format = "labelmesh model";

void expect(bool holds, const char* problem) {
  if (!holds) throw std::invalid_argument(problem);
}

/// The double that prints as the shortest text that reads back as this float.
double shortest(float value) {
  std::array<char, 32> text{};
  double result = 0;
  std::from_chars(text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr, result);
  return result;
}

json rows_to_json(const MatrixView& matrix) {
  json rows = json::array();
  for (const auto& row : matrix.rowwise()) {
    json& numbers = rows.emplace_back(json::array());
    for (const float value : row) numbers.push_back(shortest(value));
  }
  return rows;
}

Matrix rows_from_json(const json& rows) {
  const auto fits = [&](const json& row) { return row.is_array() && !row.empty() && row.size() == rows[0].size(); };
  expect(rows.is_array() && !rows.empty() && std::all_of(rows.begin(), rows.end(), fits), "a matrix has uneven rows");
  Matrix matrix(rows.size(), rows[0].size());
  float* out = matrix.data();
  for (const auto& row : rows)
    for (const auto& value : row) *out++ = value;
  expect(matrix.allFinite(), "a number is too large");
  return matrix;
}

void put_machine(json& file, const math::NetworkMachine& machine) {
  file["activation"] = "tanh";
  for (Index l = 0; l < machine.network.layers(); ++l) {
    const auto layer = machine.network.layer(machine.weights, l);
    file["layers"].push_back(
        {{"weights", rows_to_json(layer.topRows(layer.rows() - 1))}, {"biases", rows_to_json(layer.bottomRows(1))[0]}});
  }
}

void put_machine(json& file, const math::KernelMachine& machine) {
  file["kernel"] = {{"width", shortest(machine.width)},
                    {"projection", rows_to_json(machine.projection)},
                    {"centres", rows_to_json(machine.centres)},
                    {"coefficients", rows_to_json(machine.coefficients)}};
}

math::NetworkMachine network_from_json(const json& layers, Index features, Index outputs) {
  math::NetworkMachine machine{{{features}}};
  auto& widths = machine.network.widths;
  for (const auto& layer : layers) {
    const Matrix weights = rows_from_json(layer.at("weights"));
    const Matrix biases = rows_from_json(json::array({layer.at("biases")}));
    expect(weights.rows() == widths.back() && weights.cols() == biases.cols(), "its layers do not fit together");
    widths.push_back(weights.cols());
    machine.weights.conservativeResize(machine.network.size());
    machine.network.layer(machine.weights, machine.network.layers() - 1) << weights, biases;
  }
  expect(widths.size() > 1 && widths.back() == outputs, "its last layer does not fit its classes");
  return machine;
}

math::KernelMachine kernel_from_json(const json& kernel, Index features, Index outputs) {
  math::KernelMachine machine{rows_from_json(kernel.at("projection")), rows_from_json(kernel.at("centres")),
                              rows_from_json(kernel.at("coefficients")), kernel.at("width")};
  expect(machine.projection.rows() == features && machine.projection.cols() == machine.centres.cols() &&
             machine.centres.rows() == machine.coefficients.rows() && machine.coefficients.cols() == outputs &&
             machine.width > 0,
         "the parts of its kernel do not fit together");
  return machine;
}

void read_calibration(const json& file, Index classes, math::Predictor& predictor) {
  if (file.at("version") == 1) return;
  predictor.temperature = file.at("temperature");
  expect(std::isnormal(predictor.temperature) && predictor.temperature > 0, "its temperature is not positive");
  if (!file.contains("class_shares")) return;
  predictor.class_shares = rows_from_json(json::array({file.at("class_shares")})).transpose();
  expect(predictor.class_shares.size() == classes && predictor.class_shares.minCoeff() > 0,
         "its shares do not fit its classes");
}

Model model_from_json(const json& file) {
  Model model{file.at("model"), file.at("reading"), file.at("schema"), file.at("scaling")};
  if (file.at("task") == "regression") {
    const json& target = file.at("target");
    model.predictor.target = {target.at("mean"), target.at("deviation"), target.at("explained")};
  } else {
    file.at("classes").get_to(model.classes);
    read_calibration(file, std::ssize(model.classes), model.predictor);
  }
  const Index features = model.schema.features;
  const Index outputs = model.predictor.target ? 1 : std::ssize(model.classes);
  expect(model.scaling.centre.size() == features, "its scaling does not fit its columns");
  if (file.contains("kernel"))
    model.predictor.machine = kernel_from_json(file.at("kernel"), features, outputs);
  else
    model.predictor.machine = network_from_json(file.at("layers"), features, outputs);
  return model;
}

[[noreturn]] void refuse_as_no_model(const std::filesystem::path& file) {
  throw InputError("{} is not a whole model file; give the model.json that labelmesh run or train wrote",
                   file.string());
}

json read_model_file(const std::filesystem::path& file) {
  if (!exists(file))
    throw InputError("{} does not exist; give a model.json that labelmesh run or labelmesh train wrote", file.string());
  json content = json::parse(read_file(file), nullptr, false);
  if (!content.is_object() || !content.contains("format")) refuse_as_no_model(file);
  return content;
}

template <class AnyModel>
AnyModel model_from(const json& content, const std::filesystem::path& file, const char* format, int latest,
                    AnyModel (*from_json)(const json&)) {
  if (content["format"] != format) refuse_as_no_model(file);
  if (const json version = content.value("version", json()); version.is_number() && version > latest)
    throw InputError("{} is a model of version {}, and this labelmesh reads up to version {}; use a later labelmesh",
                     file.string(), version.dump(), latest);
  try {
    expect(content.at("version").is_number() && content["version"] >= 1, "its version is no number from 1 on");
    return from_json(content);
  } catch (const std::exception& error) {
    throw InputError("{} is damaged: {}; copy it again from the site that made it", file.string(), error.what());
  }
}

}  // namespace

void save_model(const std::filesystem::path& file, const Model& model) {
  const auto& target = model.predictor.target;
  json content{{"format", model_format},   {"version", Model::version},
               {"model", model.kind},      {"task", target ? "regression" : "classification"},
               {"reading", model.reading}, {"schema", model.schema},
               {"scaling", model.scaling}};
  if (target)
    content["target"] = {{"mean", target->mean}, {"deviation", target->deviation}, {"explained", target->explained}};
  else
    content.update({{"classes", model.classes}, {"temperature", shortest(model.predictor.temperature)}});
  if (const Vector& shares = model.predictor.class_shares; shares.size() > 0)
    content["class_shares"] = rows_to_json(Matrix(shares.transpose()))[0];
  std::visit([&](const auto& machine) { put_machine(content, machine); }, model.predictor.machine);
  // A kernel machine holds the position of every site's rows.
  write_file(file, content.dump() + '\n', content.contains("kernel") ? Access::owner_only : Access::usual);
}

Model load_model(const std::filesystem::path& file) {
  return model_from(read_model_file(file), file, model_format, Model::version, model_from_json);
}

std::string predictions_as_csv(const std::filesystem::path& file, const std::filesystem::path& data,
                               const std::vector<std::string>& accepted) {
  const json content = read_model_file(file);
  const auto predict = [&](auto model) {
    model.reading.mapping.accept = accepted;
    return predictions_as_csv(model, data);
  };
  if (content["format"] == RunModel::format)
    return predict(model_from(content, file, RunModel::format, RunModel::version, run_model_from_json));
  return predict(model_from(content, file, model_format, Model::version, model_from_json));
}

}  // namespace labelmesh::io
