#include "pipeline/training/flood.hpp"

namespace labelmesh::pipeline {
namespace {

/// To offer such a note would cost more than to send it.
bool is_short(const messages::Note& note) { return note.content.size() <= 64; }

}  // namespace

void Flood::connect(int neighbour) {
  disconnect(neighbour);
  News& news = news_[neighbour];
  // A neighbour that has started again must learn at once what it has said before.
  for (const auto& [key, note] : notes_)
    (is_short(note) || note.origin == neighbour ? news.to_send : news.to_offer).insert(key);
}

void Flood::disconnect(int neighbour) {
  news_.erase(neighbour);
  for (auto& [key, holders] : offers_) {
    const bool was_asked = !holders.empty() && holders.front() == neighbour;
    std::erase(holders, neighbour);
    if (was_asked && !holders.empty()) news_.at(holders.front()).to_ask_for.insert(key);
  }
}

void Flood::receive(int neighbour, messages::Notes notes) {
  if (!news_.contains(neighbour)) return;
  for (messages::Note& note : notes.all) {
    const Key key{note.topic, note.origin};
    keep(std::move(note), false);
    knows(neighbour, key);
  }
  for (const Key& key : notes.offered) {
    knows(neighbour, key);
    if (notes_.contains(key)) continue;
    std::vector<int>& holders = offers_[key];
    if (holders.empty()) news_.at(neighbour).to_ask_for.insert(key);
    holders.push_back(neighbour);
  }
  for (const Key& key : notes.wanted)
    if (notes_.contains(key)) news_.at(neighbour).to_send.insert(key);
}

void Flood::add(messages::Note note) { keep(std::move(note), true); }

void Flood::keep(messages::Note&& note, bool own) {
  const Key key{note.topic, note.origin};
  const bool unasked = own || is_short(note);
  if (note.origin < 0 || note.origin >= peers_ || !notes_.try_emplace(key, std::move(note)).second) return;
  for (auto& [neighbour, news] : news_) {
    (unasked ? news.to_send : news.to_offer).insert(key);
    news.to_ask_for.erase(key);
  }
  if (const auto offer = offers_.extract(key))
    for (const int holder : offer.mapped()) knows(holder, key);
}

void Flood::knows(int neighbour, const Key& key) {
  News& news = news_.at(neighbour);
  news.to_send.erase(key);
  news.to_offer.erase(key);
}

bool Flood::has_news_for(int neighbour) const {
  const News& news = news_.at(neighbour);
  return !(news.to_send.empty() && news.to_offer.empty() && news.to_ask_for.empty());
}

messages::Notes Flood::take_news_for(int neighbour) {
  const News news = std::exchange(news_.at(neighbour), {});
  messages::Notes notes{.offered = {news.to_offer.begin(), news.to_offer.end()},
                        .wanted = {news.to_ask_for.begin(), news.to_ask_for.end()}};
  for (const Key& key : news.to_send) notes.all.push_back(notes_.at(key));
  return notes;
}

std::vector<int> Flood::missing(int topic) const {
  std::vector<int> peers;
  auto next = notes_.lower_bound({topic, 0});
  for (int origin = 0; origin < peers_; ++origin) {
    if (next != notes_.end() && next->second.topic == topic && next->second.origin == origin)
      ++next;
    else
      peers.push_back(origin);
  }
  return peers;
}

}  // namespace labelmesh::pipeline
