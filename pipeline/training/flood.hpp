#pragma once

#include <map>

#include "io/archive.hpp"
#include "messages/training.hpp"

namespace labelmesh::pipeline {

/// The notes that have reached one peer. It keeps them, so that a neighbour that starts again can have them all.
class Flood {
 public:
  explicit Flood(int peers) : peers_(peers) {}

  /// Returns whether the note is new, and so must be passed on.
  bool add(const messages::Note& note) {
    return note.origin >= 0 && note.origin < peers_ && notes_.try_emplace({note.topic, note.origin}, note).second;
  }

  const auto& notes() const { return notes_; }

  io::ByteView content(int topic, int origin) const { return notes_.at({topic, origin}).content; }

  /// The peers that have not been heard on this topic.
  std::vector<int> missing(int topic) const {
    std::vector<int> peers;
    for (int origin = 0; origin < peers_; ++origin)
      if (!notes_.contains({topic, origin})) peers.push_back(origin);
    return peers;
  }

  /// What each peer has said on a topic on which none is missing.
  template <class T>
  std::vector<T> read(int topic) const {
    std::vector<T> all(peers_);
    for (int origin = 0; origin < peers_; ++origin) all[origin] = io::unpack<T>(content(topic, origin));
    return all;
  }

 private:
  int peers_;
  std::map<std::pair<int, int>, messages::Note> notes_;
};

}  // namespace labelmesh::pipeline
