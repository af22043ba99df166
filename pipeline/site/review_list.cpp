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

/// A label spreads far through the graph, which wants typical rows. The other learners gain most where they are least
/// sure, and those rows are also the likeliest to be wrong. So each gets places on the list by its weight in the blend.
void make_room_for_unsure_rows(std::vector<io::ReviewItem>& items, float graph_share, const io::SiteRelease& made,
                               const io::SiteResult& rows, std::vector<RowId> open) {
  std::ranges::stable_sort(open, {}, [&](RowId row) { return rows.confidence[row]; });
  // One label settles the rows around it, so a group has one place.
  const auto kind_of = [&](RowId row) {
    const bool is_grouped = !made.release->of_rows && made.group_of_row[row] < made.release->groups();
    return std::pair{is_grouped, is_grouped ? made.group_of_row[row] : row};
  };
  const std::vector<io::ReviewItem> offers = items;
  const auto is_offer = [](const io::ReviewItem& item) { return item.suggested < 0; };
  std::set<std::pair<bool, RowId>> taken;
  auto offer = offers.begin();
  auto unsure = open.begin();
  float graph_credit = 0.5F;
  for (io::ReviewItem& item : items) {
    if (!is_offer(item)) continue;
    offer = std::find_if(offer, offers.end(),
                         [&](const auto& it) { return is_offer(it) && !taken.contains(kind_of(it.row)); });
    unsure = std::find_if(unsure, open.end(), [&](RowId row) { return !taken.contains(kind_of(row)); });
    graph_credit += graph_share;
    const bool graphs_turn = graph_credit >= 1;
    if (graphs_turn) graph_credit -= 1;
    if (offer == offers.end() || unsure == open.end()) break;
    item.row = graphs_turn ? offer->row : *unsure;
    item.confidence = rows.confidence[item.row];
    taken.insert(kind_of(item.row));
  }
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

std::vector<RowId> ReviewList::open_rows() const {
  std::vector<RowId> open;
  for (RowId row = 0; row < data_.rows(); ++row)
    if (!std::ranges::binary_search(data_.labels().rows, row) && !data_.answers().of_row.contains(row))
      open.push_back(row);
  return open;
}

std::vector<io::ReviewItem> ReviewList::with_spot_checks(const std::vector<io::ReviewItem>& items,
                                                         const io::SiteResult& rows, std::uint64_t seed) const {
  std::set<RowId> taken;
  for (const io::ReviewItem& item : items) taken.insert(item.row);
  std::vector<RowId> open = open_rows();
  std::erase_if(open, [&](RowId row) { return taken.contains(row); });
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
                                               const io::SiteResult& rows, std::span<const math::NodeLabel> given,
                                               const math::Blend& blend) {
  auto items = members_to_review(groups, made, rows, given, data_.answers());
  if (const float others = blend.weights.sum() - blend.weights[0]; others > 0 && !blend.is_regression())
    make_room_for_unsure_rows(items, 1 - others / blend.weights.sum(), made, rows, open_rows());
  items = with_spot_checks(items, rows, given.size());
  remember(items);
  return items;
}

}  // namespace labelmesh::pipeline
