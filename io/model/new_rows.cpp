#include "io/model/new_rows.hpp"

#include "io/data/column_survey.hpp"
#include "io/data/strays.hpp"
#include "io/data/subject_rows.hpp"
#include "io/data/table.hpp"
#include "io/data/text.hpp"
#include "io/release/comparison.hpp"
#include "io/release/mismatch.hpp"

namespace labelmesh::io {
namespace {

/// Fewer rows cannot show their own codes, or a spread.
constexpr Index fewest_rows = 5;

class WithoutCodes final : public math::Features {
 public:
  WithoutCodes(std::unique_ptr<Features> source, const Schema& schema)
      : blank(schema.features), source_(std::move(source)), schema_(schema) {}

  Index rows() const override { return source_->rows(); }
  Index columns() const override { return source_->columns(); }

  void read(Index first, MatrixSpan out) const override {
    source_->read(first, out);
    const auto means = schema_.figures.row(mean_figure);
    const auto deviations = schema_.figures.row(deviation_figure);
    for (auto row : out.rowwise())
      for (Index j = 0; j < row.size(); ++j)
        if (blank[j] || (std::abs(row[j] - means[j]) > 10 * deviations[j] + 3 &&
                         (row[j] > 2 * schema_.figures(high_figure, j) || row[j] < 0) && looks_like_a_code(row[j])))
          row[j] = NAN;
  }

  std::vector<std::uint8_t> blank;  ///< of each column: whether all its cells count as missing

 private:
  std::unique_ptr<Features> source_;
  const Schema& schema_;
};

}  // namespace

std::unique_ptr<math::Features> rows_to_predict(const SiteData& data, const Schema& schema) {
  auto features = rows_with_their_subjects(data, schema);
  if (schema.figures.size() == 0) return features;
  // Pixels have no codes, and are many.
  WithoutCodes* mended = nullptr;
  if (!schema.columns.empty()) {
    features = std::make_unique<WithoutCodes>(std::move(features), schema);
    mended = static_cast<WithoutCodes*>(features.get());
  }
  const std::vector<std::string>& accepted = data.options().mapping.accept;
  if (data.rows() < fewest_rows || lists(accepted, "*")) return features;

  const Matrix figures = column_figures(*features, {});
  std::vector<Spread> own;
  std::vector<Spread> usual;
  for (Index j = 0; j < schema.features; ++j) {
    own.push_back(Spread::of(figures, j, schema.origin(j), 1));
    usual.push_back(Spread::of(schema.figures, j, schema.origin(j), 1));
  }
  if (const auto factor = common_factor(own, usual))
    throw InputError(
        "{}: the model learnt from numbers about {:.3g} times these in nearly all columns; save the file in "
        "that unit, or if the difference is real, add --accept '*'",
        data.file_name(), *factor);
  const std::vector<std::string> names = feature_names(schema);
  for (Index j = 0; mended && j < schema.features; ++j) {
    if (lists(accepted, names[j])) continue;
    mended->blank[j] = is_filler(own[j], usual[j]);
    if (const auto found = find_mismatch(own, usual, j))
      throw InputError(
          "{}: column {} seems to be in another {} than the model learnt: it is {} in the model's rows; "
          "convert it, or if the difference is real, add --accept {}",
          data.file_name(), quote(names[j]), found->kind == Mismatch::Kind::unit ? "unit" : "coding", found->finding,
          quote(names[j]));
  }
  // A category that is spelt in another way would pass for a missing cell.
  Index first = 0;
  for (const SchemaColumn& column : schema.columns) {
    const auto share = [&](const Matrix& of) { return of.row(mean_figure).segment(first, column.width()).sum(); };
    const auto place = data.table() ? data.table()->find(column.name) : std::nullopt;
    if (!column.categories.empty() && place && share(figures) == 0 && share(schema.figures) > 0.5F &&
        !lists(accepted, column.name) && column_values(*data.table(), *place, 1).keys.size() > 1)
      throw InputError(
          "{}: column {} has none of the values that the model learnt, such as {}; spell them that way, or "
          "if they are new ones, add --accept {}",
          data.file_name(), quote(column.name), quote(column.categories.front()), quote(column.name));
    first += column.width();
  }
  return features;
}

}  // namespace labelmesh::io
