#include "io/release/group_release.hpp"

#include <map>
#include <numeric>

#include "io/archive.hpp"
#include "io/release/site_columns.hpp"
#include "math/kernels/release.hpp"
#include "math/parallel.hpp"
#include "math/release/views.hpp"

namespace labelmesh::io {

GroupRelease::GroupRelease(const StoredGroups& store, std::span<const RowId> groups, std::span<const Index> columns,
                           Survey survey, SiteLabels group_labels)
    : survey_(std::move(survey)), deviations_(VectorD::Zero(std::ssize(columns))) {
  labels.site_rows = std::ssize(groups);
  std::vector<double> share_of_batch(store.batches.size());
  const bool all_columns = std::ssize(columns) == store.codes.cols() && std::ranges::is_sorted(columns);
  means_.codes.resize(std::ssize(groups), std::ssize(columns));
  for (Index i = 0; i < std::ssize(groups); ++i) {
    if (all_columns)
      means_.codes.row(i) = store.codes.row(groups[i]);
    else
      means_.codes.row(i) = store.codes.row(groups[i])(columns);
    sizes.push_back(store.groups[groups[i]].size);
    share_of_batch[means_.batch.emplace_back(store.groups[groups[i]].batch)] += 1 / double(groups.size());
  }
  for (const Index column : columns) columns_.push_back(store.columns[column]);
  for (std::size_t batch = 0; batch < store.batches.size(); ++batch) {
    const auto each = [&](double math::Grid::*field) -> VectorD {
      return VectorD::NullaryExpr(std::ssize(columns),
                                  [&](Index j) { return store.batches[batch][columns[j]].*field; });
    };
    means_.origins.push_back(each(&math::Grid::origin));
    means_.steps.push_back(each(&math::Grid::step));
    deviations_ += share_of_batch[batch] * each(&math::Grid::deviation).cwiseAbs2();
  }
  deviations_ = deviations_.cwiseSqrt().cast<float>().cast<double>();
  means_fingerprint = digest();
  set_labels(std::move(group_labels));
}

void GroupRelease::set_labels(SiteLabels group_labels) {
  labels = std::move(group_labels);
  fingerprint = checksum(pack(labels), means_fingerprint);
}

void GroupRelease::Means::read(Index first, MatrixSpan out) const {
  for (Index i = 0; i < out.rows(); ++i)
    math::decode_means(codes.row(first + i).data(), origins[batch[first + i]], steps[batch[first + i]],
                       out.row(i).data());
}

std::uint64_t GroupRelease::digest() const {
  // Of the means and not of their codes, which depend on the caps.
  std::vector<math::BandHashes> rows(groups());
  math::parallel_for(groups(), 4096, [&](Index first, Index count) {
    Matrix row(1, means_.columns());
    for (Index group = first; group < first + count; ++group) {
      means_.read(group, row);
      rows[group] = math::hash_bands({row.data(), std::size_t(row.size())});
    }
  });
  return checksum({pack(survey_), pack(sizes), pack(deviations_), pack(rows)});
}

void GroupRelease::describe_columns(Profile& profile) const {
  profile.site = survey_.site;
  if (survey_.is_table) profile.keys = keys_of(columns_);
  profile.origins = origins;
  if (!shows_figures || columns_.empty()) return;
  profile.figures = column_figures(means_, deviations_);
  // A category's share tells how its members spread.
  for (Index j = 0; j < std::ssize(columns_); ++j)
    if (const float share = profile.figures(mean_figure, j); columns_[j].is_category())
      profile.figures(deviation_figure, j) = std::sqrt(std::max(0.F, share * (1 - share)));
}

std::vector<Index> GroupRelease::places(const Schema& schema) const {
  std::vector<Index> places;
  if (!survey_.is_table) {
    places.assign(schema.features, -1);
    if (schema.features == means_.columns()) std::iota(places.begin(), places.end(), 0);
    return places;
  }
  std::map<std::string, Index> by_key;
  for (const GroupColumn& column : columns_)
    by_key.emplace(column_key(column.name, column.is_category() ? std::optional(column.category) : std::nullopt),
                   by_key.size());
  const auto add = [&](const std::string& name, const std::optional<std::string>& category) {
    const auto found = by_key.find(column_key(name, category));
    places.push_back(found == by_key.end() ? -1 : found->second);
  };
  for (const SchemaColumn& column : schema.columns) {
    if (column.is_lacking_at(survey_.site)) {
      places.insert(places.end(), column.width(), lacking);
      continue;
    }
    if (column.categories.empty()) add(column.name, std::nullopt);
    for (const std::string& category : column.categories) add(column.name, category);
  }
  places.resize(schema.features, -1);
  return places;
}

std::unique_ptr<math::Features> GroupRelease::features(const Schema& schema) const {
  const std::vector<std::uint8_t> is_category = scaling_options(schema, {}).indicator;
  std::vector<math::ChosenColumns::Choice> choices;
  for (const Index place : places(schema)) {
    const Index j = std::ssize(choices);
    choices.push_back({place, place != lacking && !is_category.empty() && is_category[j] ? 0 : NAN, 1,
                       schema.origin(j) - (place < 0 || origins.empty() ? 0 : origins[place])});
  }
  return std::make_unique<math::ChosenColumns>(means_, std::move(choices));
}

VectorD GroupRelease::deviations(const Schema& schema) const {
  const std::vector<Index> from = places(schema);
  return VectorD::NullaryExpr(schema.features, [&](Index j) { return from[j] < 0 ? 0 : deviations_[from[j]]; });
}

}  // namespace labelmesh::io
