#include <nlohmann/json.hpp>
#include <openssl/evp.h>
#include <sodium/utils.h>

#include "io/archive.hpp"
#include "io/data/json.hpp"
#include "io/files.hpp"
#include "io/model/run_model.hpp"

namespace labelmesh::io {
namespace {

using nlohmann::json;

/// Writes named fields as JSON. An array is its numbers' bytes in base64, little-endian, and stands in a list at the
/// file's end: as decimals, a model would take longer to write than the run that made it.
class JsonWriter {
 public:
  template <class T>
  json write(const T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      return value;
    } else if constexpr (archive::Dense<T>) {
      return {{"rows", value.rows()}, {"columns", value.cols()}, {"array", add(std::span(value.data(), value.size()))}};
    } else if constexpr (archive::Sequence<T>) {
      return {{"array", add(std::span(value))}};
    } else {
      json object;
      T::fields(value, [&](const char* name, const auto& field) { object[name] = this->write(field); });
      return object;
    }
  }

  /// `head` with the arrays. They are not passed through the JSON library, which would check each letter.
  std::string text(const json& head) const {
    std::string all = head.dump();
    all.back() = ',';
    all += R"("arrays":[)";
    std::size_t size = all.size();
    for (const ByteView bytes : arrays_) size += bytes.size() / 3 * 4 + 8;
    all.reserve(size + 3);
    for (const ByteView bytes : arrays_) {
      all += '"';
      for (std::size_t first = 0; first < bytes.size(); first += block) {
        const ByteView part = bytes.subspan(first, std::min(block, bytes.size() - first));
        std::array<unsigned char, block / 3 * 4 + 1> letters;
        all += as_text(std::span(letters).first(EVP_EncodeBlock(letters.data(), part.data(), int(part.size()))));
      }
      all += R"(",)";
    }
    all.back() = ']';
    return all += "}\n";
  }

 private:
  static constexpr std::size_t block = 3 << 12;

  template <class Item>
  std::size_t add(std::span<const Item> items) {
    arrays_.emplace_back(reinterpret_cast<const std::uint8_t*>(items.data()), items.size_bytes());
    return arrays_.size() - 1;
  }

  std::vector<ByteView> arrays_;
};

struct JsonReader {
  const json& arrays;

  template <class T>
  void read(const json& stored, T& value) const {
    if constexpr (std::is_arithmetic_v<T>) {
      stored.get_to(value);
    } else if constexpr (archive::Dense<T>) {
      std::vector<float> numbers;
      read(stored, numbers);
      const std::uint32_t rows = stored.at("rows");
      const std::uint32_t columns = stored.at("columns");
      if (std::size_t{rows} * columns != numbers.size() || (T::ColsAtCompileTime == 1 && columns != 1))
        throw std::invalid_argument("a matrix is not of its stated size");
      value = T::Map(numbers.data(), rows, columns);
      if (!value.allFinite()) throw std::invalid_argument("a number is too large");
    } else if constexpr (archive::Sequence<T>) {
      const auto& text = arrays.at(stored.at("array").get<std::size_t>()).get_ref<const std::string&>();
      constexpr std::size_t item = sizeof(typename T::value_type);
      value.resize(text.size() / item + 1);
      std::size_t size = 0;
      if (sodium_base642bin(reinterpret_cast<unsigned char*>(value.data()), value.size() * item, text.data(),
                            text.size(), nullptr, &size, nullptr, sodium_base64_VARIANT_ORIGINAL) != 0 ||
          size % item != 0)
        throw std::invalid_argument("an array is not whole");
      value.resize(size / item);
    } else {
      T::fields(value, [&](const char* name, auto& field) { this->read(stored.at(name), field); });
    }
  }
};

void arrays_of(auto& model, auto&& field) {
  field("basis", model.frame.basis);
  field("to_principal", model.frame.to_principal);
  field("points", model.points);
  field("scores", model.scores);
  field("ensemble", model.ensemble);
}

bool parts_fit(const RunModel& model) {
  const auto& [scaling, basis, to_principal] = model.frame;
  const math::Ensemble& ensemble = model.ensemble;
  const Index outputs = std::max<Index>(1, std::ssize(model.classes));
  const Index inputs = to_principal.size() > 0 ? to_principal.cols() : model.schema.features;
  const Index learners = ensemble.learners.empty() ? ensemble.blend.weights.size() : 1 + std::ssize(ensemble.learners);
  const auto fits = [&](const math::Learner& learner) {
    return std::visit([&](const auto& held) { return held.fits(inputs, outputs); }, learner);
  };
  // The search must be able to square any difference of two points.
  if (!(4 * model.points.rowwise().squaredNorm()).allFinite()) return false;
  return scaling.centre.size() == model.schema.features && basis.rows() == model.schema.features && basis.size() > 0 &&
         (to_principal.size() == 0 || to_principal.rows() == basis.cols()) && model.points.cols() == basis.cols() &&
         model.points.rows() > 0 && model.scores.is_sound(model.points.rows(), model.score_columns()) && learners > 0 &&
         ensemble.blend.is_sound(learners, outputs) && ensemble.blend.is_regression() == model.classes.empty() &&
         ensemble.graph_prior.size() == outputs &&
         (ensemble.learners.empty() || ensemble.label_mean.size() == outputs) &&
         std::ranges::all_of(ensemble.learners, fits);
}

}  // namespace

void leave_run_model(const std::filesystem::path& folder, const RunModel& model) {
  JsonWriter writer;
  const auto& [offset, unit, deviation] = model.target;
  json head{{"format", RunModel::format},
            {"version", RunModel::version},
            {"reading", model.reading},
            {"schema", model.schema},
            {"scaling", model.frame.scaling},
            {"classes", model.classes},
            {"target", {{"offset", offset}, {"unit", unit}, {"deviation", deviation}}},
            {"learners", json::array()}};
  arrays_of(model, [&](const char* name, const auto& field) { head[name] = writer.write(field); });
  for (const math::Learner& learner : model.ensemble.learners)
    head["learners"].emplace_back(std::visit([&](const auto& held) { return writer.write(held); }, learner))["name"] =
        math::name_of(learner);
  write_file(folder / RunModel::file_name, writer.text(head), Access::owner_only);
  std::error_code taken;
  std::filesystem::create_symlink(RunModel::file_name, folder / "model.json", taken);
}

RunModel run_model_from_json(const json& content) {
  const json& target = content.at("target");
  RunModel model{content.at("reading"),
                 content.at("schema"),
                 content.at("classes"),
                 {target.at("offset"), target.at("unit"), target.at("deviation")},
                 {content.at("scaling")}};
  const JsonReader reader{content.at("arrays")};
  arrays_of(model, [&](const char* name, auto& field) { reader.read(content.at(name), field); });
  const std::vector<math::Learner> blanks = math::Learners::blanks();
  for (const json& stored : content.at("learners")) {
    const auto kind = std::ranges::find(blanks, stored.at("name").get<std::string>(), math::name_of);
    if (kind == blanks.end()) throw std::invalid_argument("it names a learner that is unknown");
    std::visit([&](auto& held) { reader.read(stored, held); }, model.ensemble.learners.emplace_back(*kind));
  }
  if (!parts_fit(model)) throw std::invalid_argument("its parts do not fit together");
  return model;
}

}  // namespace labelmesh::io
