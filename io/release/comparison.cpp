#include "io/release/comparison.hpp"

#include <numeric>
#include <unordered_map>

#include <fmt/ranges.h>

#include "io/data/column_survey.hpp"
#include "io/data/text.hpp"
#include "io/release/mismatch.hpp"
#include "io/release/site_columns.hpp"

namespace labelmesh::io {
namespace {

/// A Spread for each feature.
using Spreads = std::vector<Spread>;
using Sites = std::vector<std::size_t>;

/// What `accept` names to let all columns pass.
constexpr auto all_columns = "*";

class Comparison {
 public:
  Comparison(std::span<const Profile> profiles, Schema& schema)
      : profiles_(profiles), schema_(schema), names_(feature_names(schema)) {
    std::vector<std::string> keys;
    for (SchemaColumn& column : schema.columns) {
      column_of_.insert(column_of_.end(), column.width(), &column);
      if (column.categories.empty()) keys.push_back(column_key(column.name, std::nullopt));
      for (const std::string& category : column.categories) keys.push_back(column_key(column.name, category));
    }
    column_of_.resize(schema.features);
    for (const Profile& profile : profiles) align(profile, keys);
    for (std::size_t site = 0; site < profiles.size(); ++site)
      if (double(profiles[site].subjects) >= fewest_to_compare && profiles[site].figures.size() > 0)
        judged_.push_back(site);
  }

  void compare_columns() {
    for (Index j = 0; j < schema_.features; ++j) leave_out_fillers(j);
    require_variation();
    compare_scales();
    for (Index j = 0; j < schema_.features; ++j)
      if (!column_of_[j] || column_of_[j]->categories.empty()) compare_column(j);
  }

  /// The mean of the columns' squared separations, less what chance gives. Infinite if the sites cannot be judged.
  double difference(std::size_t a, std::size_t b) const {
    if (std::ranges::count(judged_, a) == 0 || std::ranges::count(judged_, b) == 0) return INFINITY;
    // Of wide data, only a sample is profiled.
    const auto chance = [&](std::size_t site) {
      return 1 / std::min(double(profiles_[site].subjects), schema_.features > 256 ? 400 : 1e9);
    };
    double squares = 0;
    double columns = 0;
    for (Index j = 0; j < schema_.features; ++j) {
      if (!spreads_[a][j].varies() || !spreads_[b][j].varies()) continue;
      squares += std::pow(separation(spreads_[a][j], spreads_[b][j]), 2);
      ++columns;
    }
    return columns == 0 ? INFINITY : squares / columns - (1 + 3 / std::sqrt(columns)) * (chance(a) + chance(b));
  }

  /// Keeps the figures, for `predict` and for the sites to read.
  void record() {
    Sites all(profiles_.size());
    std::iota(all.begin(), all.end(), 0);
    const auto figures = [&](const Spreads& spreads) {
      Matrix kept(figure_count, schema_.features);
      for (Index j = 0; j < kept.cols(); ++j) {
        const auto& [mean, deviation, low, high, subjects] = spreads[j];
        const double origin = schema_.origin(j);
        kept.col(j) << float(mean - origin), float(deviation), float(low - origin), float(high - origin);
      }
      return kept;
    };
    if (judged_.empty()) return;
    schema_.figures = figures(pooled(all));
    if (schema_.columns.empty() || schema_.features * std::ssize(all) > 10'000) return;
    for (const std::size_t site : judged_) schema_.sites.push_back({profiles_[site].site, figures(spreads_[site])});
  }

 private:
  void align(const Profile& profile, const std::vector<std::string>& keys) {
    std::unordered_map<std::string_view, Index> places;
    for (const std::string& key : profile.keys) places.emplace(key, places.size());
    Spreads& spreads = spreads_.emplace_back(schema_.features);
    for (Index j = 0; j < schema_.features; ++j) {
      const auto found = places.empty() || keys.empty() ? places.end() : places.find(keys[j]);
      if (!places.empty() && found == places.end()) continue;
      const Index own = places.empty() ? j : found->second;
      const double origin = own < std::ssize(profile.origins) ? profile.origins[own] : 0;
      spreads[j] = Spread::of(profile.figures, own, origin, double(profile.subjects));
      if (origin == 0 || schema_.origin(j) != 0) continue;
      schema_.origins.resize(schema_.features);
      schema_.origins[j] = origin;
    }
  }

  Spreads pooled(const Sites& sites) const {
    Spreads all(schema_.features);
    for (const std::size_t site : sites)
      for (Index j = 0; j < schema_.features; ++j) all[j] += spreads_[site][j];
    return all;
  }

  bool is_accepted(const Sites& sites, const std::string& name) const {
    return std::ranges::all_of(sites, [&](std::size_t site) {
      return lists(profiles_[site].accepted, name) || lists(profiles_[site].accepted, all_columns);
    });
  }

  std::string site_names(const Sites& sites) const {
    std::vector<std::string> names;
    for (const std::size_t site : std::span(sites).first(std::min<std::size_t>(sites.size(), 5)))
      names.push_back(quote(profiles_[site].site));
    return fmt::format("{} {}{}", sites.size() > 1 ? "sites" : "site", fmt::join(names, ", "),
                       sites.size() > 5 ? " and more" : "");
  }

  void leave_out_fillers(Index j) {
    if (!column_of_[j] || !column_of_[j]->categories.empty()) return;
    for (const std::size_t site : judged_) {
      if (spreads_[site][j].varies() || is_accepted({site}, names_[j])) continue;
      Index varying = 0;
      Index against = 0;
      for (const std::size_t other : judged_) {
        varying += spreads_[other][j].varies();
        against += is_filler(spreads_[site][j], spreads_[other][j]);
      }
      if (2 * against <= varying) continue;
      schema_.notes.push_back(fmt::format(
          "column {} is {} in every row of site {}, far from the other sites' values, so it counts as missing there; "
          "if that is real, add accept = [{}] to its [[client]] table",
          quote(names_[j]), spreads_[site][j].mean + 0.0, quote(profiles_[site].site), config::toml_string(names_[j])));
      column_of_[j]->lacking.push_back(profiles_[site].site);
      spreads_[site][j] = {};
    }
  }

  void require_variation() const {
    if (judged_.size() < profiles_.size() || schema_.features > 256) return;
    const Spreads all = pooled(judged_);
    if (std::ranges::all_of(all, [](const Spread& column) { return column.low == column.high && !column.varies(); }))
      throw InputError(
          "no column varies, so nothing tells the rows apart; check the files, and ignore_columns under [data]");
  }

  void compare_scales() const {
    for (const std::size_t site : judged_)
      if (const auto factor = common_factor(spreads_[site], spreads_[judged_.front()]);
          factor && !is_accepted({site}, all_columns) && !is_accepted({judged_.front()}, all_columns))
        throw InputError(
            "the numbers of {} are about {:.3g} times those of {} in nearly all columns; save both in one unit. If the "
            "difference is real, add to either [[client]] table\n  accept = [\"{}\"]",
            site_names({judged_.front()}), *factor, site_names({site}), all_columns);
  }

  /// Parts the sites where they differ most in the column. Each side must agree in itself, or the column is simply
  /// one in which sites differ.
  std::optional<std::pair<Sites, Sites>> two_sides(Index j) const {
    const auto of = [&](std::size_t site) -> const Spread& { return spreads_[site][j]; };
    Sites sites;
    std::ranges::copy_if(judged_, std::back_inserter(sites), [&](std::size_t site) { return of(site).varies(); });
    if (sites.size() < 2) return std::nullopt;
    std::ranges::stable_sort(sites, {}, [&](std::size_t site) { return of(site).mean; });
    const auto gap = [&](std::size_t a, std::size_t b) {
      const auto levels = two_levels(of(a));
      return levels && two_levels(of(b)) ? (levels == two_levels(of(b)) ? 0 : 1e9) : separation(of(a), of(b));
    };
    std::size_t cut = 1;
    for (std::size_t i = 2; i < sites.size(); ++i)
      if (gap(sites[i - 1], sites[i]) > gap(sites[cut - 1], sites[cut])) cut = i;
    if (gap(sites[cut - 1], sites[cut]) < 1 || gap(sites.front(), sites[cut - 1]) > 1.5 ||
        gap(sites[cut], sites.back()) > 1.5)
      return std::nullopt;
    Sites fewer(sites.begin(), sites.begin() + Index(cut));
    Sites more(sites.begin() + Index(cut), sites.end());
    if (std::pair(fewer.size(), std::ranges::min(more)) > std::pair(more.size(), std::ranges::min(fewer)))
      fewer.swap(more);
    return std::pair(fewer, more);
  }

  void compare_column(Index j) {
    const auto sides = two_sides(j);
    if (!sides || is_accepted(sides->first, names_[j]) || is_accepted(sides->second, names_[j])) return;
    const auto& [fewer, more] = *sides;
    // Where so many columns differ, the sites do.
    if (++candidates_ > 200) return;
    const auto found = find_mismatch(pooled(fewer), pooled(more), j);
    if (!found) return;
    const bool unit = found->kind == Mismatch::Kind::unit;
    const std::string key = config::toml_string(names_[j]);
    throw InputError(
        "column {} seems to be in another {} at {}: it is {} at {}. {}If the difference is real, add\n  accept = [{}]",
        quote(names_[j]), unit ? "unit" : "coding", site_names(fewer), found->finding, site_names(more),
        column_of_[j] ? fmt::format("Look up the true {}, and add a line like this to the [[client]] table of {}:\n  "
                                    "{} = {{ {} = {} }}\n",
                                    unit ? "factor" : "meanings", site_names(fewer), unit ? "units" : "values", key,
                                    found->mapping)
                      : "Save the arrays in one way. ",
        key);
  }

  std::span<const Profile> profiles_;
  Schema& schema_;
  std::vector<std::string> names_;
  std::vector<SchemaColumn*> column_of_;  ///< of each feature; null for arrays
  std::vector<Spreads> spreads_;          ///< of each site
  Sites judged_;
  Index candidates_ = 0;
};

}  // namespace

std::vector<std::string> feature_names(const Schema& schema) {
  std::vector<std::string> names;
  for (const SchemaColumn& column : schema.columns) {
    if (column.categories.empty()) names.push_back(column.name);
    for (const std::string& category : column.categories) names.push_back(column.name + '=' + category);
  }
  while (std::ssize(names) < schema.features) names.push_back(fmt::format("x{}", names.size() + 1));
  return names;
}

Schema agree_on_data(std::span<const Survey> surveys, std::span<const Profile> profiles, const config::Data& options) {
  Schema schema = agree_on_columns(surveys, options, [&](const std::string& site, const std::string& column) {
    const auto found = std::ranges::find(profiles, site, &Profile::site);
    return found != profiles.end() && (lists(found->accepted, column) || lists(found->accepted, all_columns));
  });
  Comparison comparison(profiles, schema);
  comparison.compare_columns();
  compare_labels(profiles, options, [&](std::size_t a, std::size_t b) { return comparison.difference(a, b); });
  comparison.record();
  return schema;
}

}  // namespace labelmesh::io
