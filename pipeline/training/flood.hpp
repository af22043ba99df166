#pragma once

#include <map>
#include <set>

#include "io/archive.hpp"
#include "messages/training.hpp"

namespace labelmesh::pipeline {

/// One peer's part in bringing every note to every peer. It keeps the notes, so that a neighbour that starts again can
/// have them all. A long note is fetched from one neighbour only, however many have it.
class Flood {
 public:
  explicit Flood(int peers) : peers_(peers) {}

  void connect(int neighbour);
  void disconnect(int neighbour);
  void receive(int neighbour, messages::Notes notes);

  /// The first note of a peer on a topic is the one that counts. The peer's own go to its neighbours unasked.
  void add(messages::Note note);

  bool has_news_for(int neighbour) const;
  messages::Notes take_news_for(int neighbour);

  bool contains(int topic, int origin) const { return notes_.contains({topic, origin}); }
  bool has_any(int topic) const {
    const auto first = notes_.lower_bound({topic, 0});
    return first != notes_.end() && first->second.topic == topic;
  }
  io::ByteView content(int topic, int origin) const { return notes_.at({topic, origin}).content; }

  /// The peers that have not been heard on this topic.
  std::vector<int> missing(int topic) const;

  /// What each peer has said on a topic on which none is missing.
  template <class T>
  std::vector<T> read(int topic) const {
    std::vector<T> all(peers_);
    for (int origin = 0; origin < peers_; ++origin) all[origin] = io::unpack<T>(content(topic, origin));
    return all;
  }

 private:
  using Key = messages::NoteKey;

  /// What a neighbour is to be told next.
  struct News {
    std::set<Key> to_send;
    std::set<Key> to_offer;
    std::set<Key> to_ask_for;
  };

  void keep(messages::Note&& note, bool own);
  void knows(int neighbour, const Key& key);

  int peers_;
  std::map<Key, messages::Note> notes_;
  std::map<int, News> news_;                ///< for each connected neighbour
  std::map<Key, std::vector<int>> offers_;  ///< who has each note that is lacking here; the first has been asked
};

}  // namespace labelmesh::pipeline
