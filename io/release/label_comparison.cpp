#include <numeric>
#include <set>

#include <fmt/ranges.h>

#include "io/data/column_survey.hpp"
#include "io/data/label_collector.hpp"
#include "io/data/strays.hpp"
#include "io/data/text.hpp"
#include "io/release/comparison.hpp"

namespace labelmesh::io {
namespace {

/// A site's labels by the keys of their classes.
struct Tally {
  std::map<std::string, std::int64_t> counts;
  std::int64_t labels = 0;

  explicit Tally(const Profile& site) {
    for (std::size_t i = 0; i < std::min(site.classes.size(), site.class_counts.size()); ++i) {
      counts[value_key(site.classes[i])] += site.class_counts[i];
      labels += site.class_counts[i];
    }
  }

  /// Its classes with a few labels or more that `other` has none of, the commonest first.
  std::vector<std::string> unknown_to(const Tally& other) const {
    std::vector<std::string> keys;
    for (const auto& [key, count] : counts)
      if (count >= 3 && !other.counts.contains(key)) keys.push_back(key);
    std::ranges::stable_sort(keys, std::greater(), [&](const std::string& key) { return counts.at(key); });
    return keys;
  }

  double labels_in(const std::vector<std::string>& keys) const {
    return std::accumulate(keys.begin(), keys.end(), 0.0,
                           [&](double sum, const auto& key) { return sum + double(counts.at(key)); });
  }
};

/// A marker for "no label" passes for a class that most rows have, at a site that then seems to have labelled all.
void refuse_marker(const Profile& site, const Tally& own, std::span<const Profile> sites,
                   std::span<const Tally> tallies, std::size_t classes, const config::Data& options) {
  for (const auto& [key, count] : own.counts) {
    const bool fills = site.fully_labelled && 2 * count > own.labels && own.labels >= 20;
    const double number = plain_number(key).value_or(0);
    const bool is_code = looks_like_a_code(number) && (number < -9 || (fills && classes < 50));
    // Another site has left most rows without a label, and knows all classes of this one but that.
    bool is_strange = false;
    for (std::size_t other = 0; fills && own.counts.size() > 2 && other < sites.size(); ++other)
      is_strange |= !sites[other].fully_labelled && tallies[other].labels >= 10 && 5 * count > 4 * own.labels &&
                    own.unknown_to(tallies[other]) == std::vector{key};
    if (classes < 3 || !(is_code || is_strange || (fills && names_no_label(key)))) continue;
    std::vector<std::string> markers(options.unlabelled.size());
    std::ranges::transform(options.unlabelled, markers.begin(), config::toml_string);
    markers.push_back(config::toml_string(key));
    throw InputError(
        "the label {} at site {} seems to stand for no label. If so, write under [data]\n  unlabelled = [{}]\nIf it is "
        "a class, add to that site's [[client]] table\n  accept = [{}]",
        quote(key), quote(site.site), fmt::join(markers, ", "), config::toml_string(options.label_column));
  }
}

/// Hospitals differ a little, and so do sites that hold other classes of a hard problem. The more the labels look like
/// two namings of one set of classes, the more the rows may differ before that is ruled out.
double tolerated_difference(const Tally& a, const Tally& b) {
  const auto are_numbers = [](const Tally& tally) {
    return std::ranges::all_of(tally.counts, [](const auto& entry) { return plain_number(entry.first).has_value(); });
  };
  if (are_numbers(a) != are_numbers(b)) return 0.5;
  const bool disjoint =
      std::ranges::none_of(a.counts, [&](const auto& entry) { return b.counts.contains(entry.first); });
  return disjoint && a.counts.size() == b.counts.size() ? 0.01 : 0.002;
}

/// Two sites whose rows look the same would not each keep whole classes to themselves.
void refuse_other_class_names(std::size_t a, std::size_t b, std::span<const Profile> sites,
                              std::span<const Tally> tallies, const config::Data& options,
                              const SiteDifference& difference) {
  if (tallies[a].counts.size() < 2 || tallies[b].counts.size() < 2) return;
  const auto ours = tallies[a].unknown_to(tallies[b]);
  const auto theirs = tallies[b].unknown_to(tallies[a]);
  if (ours.empty() || theirs.empty()) return;
  const double share = double(tallies[a].labels) / double(tallies[a].labels + tallies[b].labels);
  const double log_chance =
      tallies[a].labels_in(ours) * std::log(share) + tallies[b].labels_in(theirs) * std::log(1 - share);
  const auto has_both = [&](const Tally& third) {
    return third.counts.contains(ours[0]) && third.counts.contains(theirs[0]);
  };
  if (log_chance > std::log(1e-2 / std::pow(double(sites.size() * tallies[a].counts.size()), 2)) ||
      std::ranges::any_of(tallies, has_both) || difference(a, b) > tolerated_difference(tallies[a], tallies[b]))
    return;
  const auto listed = [](std::vector<std::string> keys) {
    keys.resize(std::min<std::size_t>(keys.size(), 10));
    std::ranges::transform(keys, keys.begin(), quote);
    return fmt::to_string(fmt::join(keys, ", "));
  };
  std::vector<std::string> pairs;
  for (const std::string& key : std::span(theirs).first(std::min<std::size_t>(theirs.size(), 10)))
    pairs.push_back(config::toml_string(key) + " = ...");
  throw InputError(
      "sites {} and {} have rows that look alike, but classes that do not meet: {} against {}. If those are other "
      "names for the same, complete this line, and add it to the [[client]] table of {}:\n  classes = {{ "
      "{} "
      "}}\nIf they are other classes, add\n  accept = [{}]",
      quote(sites[a].site), quote(sites[b].site), listed(ours), listed(theirs), quote(sites[b].site),
      fmt::join(pairs, ", "), config::toml_string(options.label_column));
}

}  // namespace

void compare_labels(std::span<const Profile> sites, const config::Data& options, const SiteDifference& difference) {
  const std::vector<Tally> tallies(sites.begin(), sites.end());
  std::set<std::string> classes;
  for (const Tally& tally : tallies)
    for (const auto& entry : tally.counts) classes.insert(entry.first);
  const auto is_open = [&](std::size_t site) { return !lists(sites[site].accepted, options.label_column); };
  for (std::size_t site = 0; site < sites.size(); ++site)
    if (is_open(site)) refuse_marker(sites[site], tallies[site], sites, tallies, classes.size(), options);
  // A site that has every class meets all others, and there may be very many pairs.
  if (std::ranges::any_of(tallies, [&](const Tally& tally) { return tally.counts.size() == classes.size(); })) return;
  for (std::size_t b = 1; b < sites.size(); ++b)
    for (std::size_t a = 0; a < b; ++a)
      if (is_open(a) && is_open(b)) refuse_other_class_names(a, b, sites, tallies, options, difference);
}

}  // namespace labelmesh::io
