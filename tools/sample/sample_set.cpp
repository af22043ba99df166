#include "tools/sample/sample_set.hpp"

#include <numbers>

#include "io/data/array.hpp"
#include "math/random.hpp"

namespace labelmesh::tools {
namespace {

template <class Number>
void append_cells(const std::filesystem::path& file, std::vector<Number>& cells) {
  const io::Array array{io::InputFile(file)};
  Matrix row(1, array.columns());
  for (Index i = 0; i < array.rows(); ++i) {
    array.read(i, row);
    cells.insert(cells.end(), row.data(), row.data() + row.size());
  }
}

}  // namespace

SampleSet generated_set() {
  constexpr Index classes = 10;
  constexpr Index rows_a_class = 3000;
  constexpr Index harmonics = 3;
  math::Random random(1);
  SampleSet set{"Generated curves"};
  for (std::int32_t label = 0; label < classes; ++label) {
    const Matrix shape = math::gaussian(2 * harmonics, 64, random);
    Matrix waves(rows_a_class, 2 * harmonics);
    for (Index i = 0; i < waves.rows(); ++i)
      for (Index h = 0; h < harmonics; ++h) {
        const double angle = 2 * std::numbers::pi * double((h + 1) * i) / rows_a_class;
        waves.row(i).segment(2 * h, 2) << float(std::cos(angle)), float(std::sin(angle));
      }
    const Matrix points = waves.lazyProduct(shape) + 2.4F * math::gaussian(waves.rows(), shape.cols(), random);
    for (const float value : std::span(points.data(), points.size()))
      set.bytes.push_back(std::uint8_t(std::clamp(128 + 10 * value, 0.0F, 255.0F)));
    set.classes.insert(set.classes.end(), rows_a_class, label);
  }
  return set;
}

SampleSet installed_or_generated_set() {
  const std::filesystem::path folder = "/usr/share/datasets/fashion-mnist";
  if (!exists(folder / "train-images-idx3-ubyte.gz")) return generated_set();
  SampleSet set{
      .title = "Fashion-MNIST (Zalando Research)",
      .class_names = {"top", "trouser", "pullover", "dress", "coat", "sandal", "shirt", "sneaker", "bag", "boot"}};
  for (const std::string part : {"train", "t10k"}) {
    append_cells(folder / (part + "-images-idx3-ubyte.gz"), set.bytes);
    append_cells(folder / (part + "-labels-idx1-ubyte.gz"), set.classes);
  }
  return set;
}

}  // namespace labelmesh::tools
