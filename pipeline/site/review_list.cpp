#include "pipeline/site/review_list.hpp"

#include "io/checkpoints.hpp"
#include "io/data/table.hpp"
#include "io/release/row_keys.hpp"
#include "math/random.hpp"

namespace labelmesh::pipeline {
namespace {

constexpr std::string_view listed_name = ".listed";

/// One spot check follows so many rows that are worth a label.
constexpr std::size_t listed_per_spot_check = 4;

/// Of a group that is worth a label, the member that is most surely of the group's kind, whose label then speaks for
/// the others. Of a group with a doubtful label, the members whose labels are not the likelier class.
std::vector<io::ReviewItem> members_to_review(const std::vector<io::ReviewItem>& groups, const io::SiteRelease& made,
                                              const io::SiteResult& rows, std::span<const math::NodeLabel> given,
                                              const io::PlacedAnswers& answers) {
  const bool of_rows = made.release->of_rows;
  const auto members = of_rows ? math::Partition() : math::Partition::of(made.group_of_row, made.release->groups());
  std::vector<io::ReviewItem> items;
  for (const io::ReviewItem& group : groups) {
    std::optional<io::ReviewItem> next;
    for (const RowId row : of_rows ? std::span(&group.row, 1) : members[group.row]) {
      if (answers.of_row.contains(row)) continue;
      const auto label = std::ranges::lower_bound(given, row, {}, &math::NodeLabel::node);
      const bool is_given = label != given.end() && label->node == row;
      if (group.suggested >= 0 && is_given && label->column != group.suggested)
        items.push_back({row, group.suggested, group.rank, group.confidence});
      if (group.suggested < 0 && !is_given && (!next || rows.confidence[row] > next->confidence))
        next = {row, -1, group.rank, rows.confidence[row]};
    }
    if (next) items.push_back(*next);
  }
  return items;
}

}  // namespace

ReviewList::ReviewList(std::filesystem::path folder, const io::SiteData& data, const math::Features* features,
                       const config::Data& options)
    : folder_(std::move(folder)), data_(data), features_(features), options_(options) {
  if (const auto stored = io::Checkpoints(folder_, 0).load<std::vector<std::uint64_t>>(listed_name))
    listed_.insert(stored->begin(), stored->end());
}

/// A row is known by its id, or else by its content, so that sorting the file changes nothing.
std::vector<std::uint64_t> ReviewList::keys(std::span<const RowId> rows) const {
  const bool has_ids = data_.table() && data_.table()->id_column();
  const std::vector<io::RowKey> found = io::keys_of_rows(data_, features_, options_, rows);
  std::vector<std::uint64_t> all(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i)
    all[i] = has_ids && found[i].id != 0 ? found[i].id : features_ ? found[i].content : rows[i];
  return all;
}

std::vector<std::uint8_t> ReviewList::were_listed(std::span<const RowId> rows) const {
  std::vector<std::uint8_t> marks(rows.size());
  if (!listed_.empty())
    std::ranges::transform(keys(rows), marks.begin(), [&](auto key) { return listed_.contains(key); });
  for (std::size_t i = 0; i < rows.size(); ++i)
    if (const auto answer = data_.answers().of_row.find(rows[i]); answer != data_.answers().of_row.end() &&
                                                                  !answer->second.label.empty() &&
                                                                  answer->second.reason != io::Reason::check_label)
      marks[i] = answer->second.reason == io::Reason::label_next;
  return marks;
}

std::vector<io::ReviewItem> ReviewList::with_spot_checks(const std::vector<io::ReviewItem>& items,
                                                         const io::SiteResult& rows, std::uint64_t seed) const {
  const std::vector<RowId>& labelled = data_.labels().rows;
  std::set<RowId> taken;
  for (const io::ReviewItem& item : items) taken.insert(item.row);
  for (const auto& answered : data_.answers().of_row) taken.insert(answered.first);
  std::vector<RowId> open;
  for (RowId row = 0; row < data_.rows(); ++row)
    if (!std::ranges::binary_search(labelled, row) && !taken.contains(row)) open.push_back(row);
  math::Random random(seed);
  std::vector<RowId> drawn = math::sample(std::ssize(open), Index(items.size() / listed_per_spot_check), random);
  std::ranges::shuffle(drawn, random);

  std::vector<io::ReviewItem> all;
  std::uint32_t wanted = 0;
  for (const io::ReviewItem& item : items) {
    all.push_back(item);
    if (item.suggested >= 0 || ++wanted % listed_per_spot_check != 0) continue;
    if (const std::uint32_t rank = wanted / listed_per_spot_check; rank <= drawn.size())
      all.push_back({open[drawn[rank - 1]], -1, rank, rows.confidence[open[drawn[rank - 1]]], true});
  }
  return all;
}

void ReviewList::remember(const std::vector<io::ReviewItem>& items) {
  std::vector<RowId> rows(items.size());
  std::ranges::transform(items, rows.begin(), &io::ReviewItem::row);
  const std::vector<std::uint64_t> listed = keys(rows);
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (items[i].at_random)
      listed_.erase(listed[i]);
    else if (items[i].suggested < 0)
      listed_.insert(listed[i]);
  }
  io::Checkpoints(folder_, 0).save(listed_name, std::vector(listed_.begin(), listed_.end()));
}

std::vector<io::ReviewItem> ReviewList::choose(const std::vector<io::ReviewItem>& groups, const io::SiteRelease& made,
                                               const io::SiteResult& rows, std::span<const math::NodeLabel> given) {
  auto items = with_spot_checks(members_to_review(groups, made, rows, given, data_.answers()), rows, given.size());
  remember(items);
  return items;
}

}  // namespace labelmesh::pipeline
