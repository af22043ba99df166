#include "io/release/recognition.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "io/bytes.hpp"

namespace labelmesh::io {
namespace {

std::uint64_t hash_without(RowKey key, Index band) {
  key.bands.at(band) = 0;
  return checksum({reinterpret_cast<const std::uint8_t*>(key.bands.data()), sizeof key.bands});
}

class Recogniser {
 public:
  Recogniser(StoredGroups& store, const RowKeys& today)
      : store_(store), today_(today), row_of_stored_(store.rows.size(), no_row), unknown_(today.order) {
    for (RowId stored = 0; stored < store.rows.size(); ++stored) unseen_.push_back(stored);
    // Of equal rows, those in a group are found first.
    std::stable_partition(unseen_.begin(), unseen_.end(), [this](RowId stored) { return is_released(stored); });
  }

  Recognition run() {
    pair_equal([](const RowKey& key) { return key.id ? key.id + 2 * key.content : 0; });
    pair_equal([](const RowKey& key) { return key.content; });
    // Of the rows under one id, each takes the one that differs least from it.
    for (Index band = 0; band < today_.bands; ++band)
      pair_equal([band](const RowKey& key) { return key.id ? key.id + 2 * hash_without(key, band) : 0; });
    pair_equal([](const RowKey& key) { return key.id; });
    if (!unseen_.empty() && !unknown_.empty()) pair_likenesses();
    math::Partition subjects = newcomers();
    return {std::move(row_of_stored_), std::move(subjects)};
  }

 private:
  using Keyed = std::vector<std::pair<std::uint64_t, RowId>>;

  bool is_released(RowId stored) const {
    return store_.rows[stored].group != no_group && store_.groups[store_.rows[stored].group].size > 0;
  }

  /// Calls `pair(stored rows, today's rows)` for those left on both sides that have one key. It sets those that it
  /// has paired to no_row.
  template <class Key, class Pair>
  void by_key(Key&& key, Pair&& pair) {
    if (unseen_.empty() || unknown_.empty()) return;
    const auto keyed = [](const std::vector<RowId>& rows, auto&& key_of) {
      Keyed places(rows.size());
      for (RowId place = 0; place < rows.size(); ++place) places[place] = {key_of(rows[place]), place};
      std::ranges::sort(places);
      return places;
    };
    const Keyed old = keyed(unseen_, [&](RowId stored) { return key(store_.rows[stored].key); });
    const Keyed now = keyed(unknown_, [&](RowId row) { return key(today_.keys[row]); });
    auto first = old.begin();
    for (const auto& [value, place] : now) {
      while (first != old.end() && (first->first < value || unseen_[first->second] == no_row)) ++first;
      auto end = first;
      while (end != old.end() && end->first == value && end - first < most_compared) ++end;
      if (value != 0 && first != end) pair(std::span(first, end), unknown_[place]);
    }
    std::erase(unseen_, no_row);
    std::erase(unknown_, no_row);
  }

  void pair_equal(auto&& key) {
    by_key(key, [&](auto candidates, RowId& row) {
      row_of_stored_[std::exchange(unseen_[candidates.front().second], no_row)] = std::exchange(row, no_row);
    });
  }

  /// The closest likenesses come first: all bands but one, then those that cannot be chance, then the rest.
  void pair_likenesses() {
    BandFrequencies frequencies(today_.bands);
    for (const StoredRow& row : store_.rows) frequencies.add(row.key);
    for (Index band = 0; band < today_.bands; ++band)
      pair_alike(frequencies, true, [band](const RowKey& key) { return hash_without(key, band); });
    for (const bool by_chance_too : {false, true})
      for (Index band = 0; band < today_.bands; ++band)
        pair_alike(frequencies, by_chance_too, [band](const RowKey& key) { return key.bands.at(band) + 1; });
  }

  /// Rows are alike if half of their bands are equal. Where that could be chance, a row that has gone has one likeness
  /// at most, or in a table of few different values, a few deletions would hold back every later row.
  void pair_alike(const BandFrequencies& frequencies, bool by_chance_too, auto&& key) {
    // Few true newcomers are then taken for any of the rows that have gone.
    const double least_chance = 0.05 / double(unseen_.size() + 1);
    by_key(key, [&](auto candidates, RowId& row) {
      const RowKey& own = today_.keys[row];
      const auto agreement = [&](const auto& candidate) -> Index {
        if (unseen_[candidate.second] == no_row) return 0;
        const StoredRow& gone = store_.rows[unseen_[candidate.second]];
        if ((gone.has_likeness || !by_chance_too) && frequencies.chance(gone.key, own) > least_chance) return 0;
        Index equal = 0;
        for (Index band = 0; band < today_.bands; ++band) equal += gone.key.bands.at(band) == own.bands.at(band);
        return equal;
      };
      const auto& best = *std::ranges::max_element(candidates, {}, agreement);
      const Index agreement_of_best = agreement(best);
      if (2 * agreement_of_best < today_.bands) return;
      const RowId stored = std::exchange(unseen_[best.second], no_row);
      if (own.id == 0 && store_.rows[stored].key.id == 0 && is_released(stored) &&
          (agreement_of_best + 1 >= today_.bands || frequencies.chance(store_.rows[stored].key, own) <= least_chance)) {
        row_of_stored_[stored] = row;
      } else {
        store_.rows[stored].has_likeness = true;
        store_.rows.push_back({own});
        row_of_stored_.push_back(row);
      }
      row = no_row;
    });
  }

  math::Partition newcomers() const {
    if (unknown_.empty()) return {};
    std::unordered_set<std::uint64_t> known(store_.former_subjects.begin(), store_.former_subjects.end());
    std::unordered_set<std::uint64_t> contents;
    for (RowId stored = 0; stored < store_.rows.size(); ++stored) {
      known.insert(store_.rows[stored].key.subject);
      contents.insert(store_.rows[stored].key.content);
      if (row_of_stored_[stored] != no_row) known.insert(today_.keys[row_of_stored_[stored]].subject);
    }
    for (const RowId row : unknown_)
      if (today_.unique_content[row] && contents.contains(today_.keys[row].content))
        known.insert(today_.keys[row].subject);

    std::unordered_map<std::uint64_t, RowId> numbers(unknown_.size());
    std::vector<RowId> subject_of(unknown_.size(), math::Partition::none);
    RowId count = 0;
    for (std::size_t place = 0; place < unknown_.size(); ++place) {
      const std::uint64_t subject = today_.keys[unknown_[place]].subject;
      if (subject != 0 && known.contains(subject)) continue;
      subject_of[place] = subject == 0 ? count : numbers.try_emplace(subject, count).first->second;
      count += subject_of[place] == count;
    }
    math::Partition subjects = math::Partition::of(subject_of, count);
    for (RowId& place : subjects.items) place = unknown_[place];
    return subjects;
  }

  static constexpr std::ptrdiff_t most_compared = 32;

  StoredGroups& store_;
  const RowKeys& today_;
  std::vector<RowId> row_of_stored_;
  std::vector<RowId> unseen_;   ///< stored rows
  std::vector<RowId> unknown_;  ///< today's rows
};

}  // namespace

Recognition recognise_rows(StoredGroups& store, const RowKeys& today) { return Recogniser(store, today).run(); }

}  // namespace labelmesh::io
