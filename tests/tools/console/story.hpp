#pragma once

#include "actors/monitor/observer.hpp"

namespace labelmesh::test {

/// Tells an observer of a job whose clients c0, c1, ... have joined and hold shares.
class Story {
 public:
  Story(int clients, int k, const std::string& prefix = "c") : k_(k) {
    tell("start");
    io::Json holders = io::Json::array();
    for (int client = 0; client < clients; ++client) {
      names.push_back(prefix + std::to_string(client));
      tell("node", {{"name", names.back()}, {"state", "ready"}});
      holders.push_back({{"node", names.back()}});
    }
    tell("stage", {{"stage", "propagation"}, {"state", "begin"}});
    tell("encoded", {{"scheme", "mds"}, {"n", clients}, {"k", k}, {"holders", holders}});
  }

  void tell(const char* kind, io::Json fields = io::Json::object()) {
    fields.update({{"event", kind}, {"time", time}});
    observer.add(fields);
  }

  /// The first k clients end it, the last of them after `seconds`.
  void round(int number, double seconds) {
    time += seconds;
    io::Json first = io::Json::array();
    for (int client = 0; client < k_; ++client)
      first.push_back({{"node", names[client]}, {"seconds", seconds * (client + 1) / k_}});
    tell("round", {{"stage", "propagation"},
                   {"round", number},
                   {"seconds", seconds},
                   {"residual", 1.0 / number},
                   {"first", first}});
  }

  void late(int number, int client, double seconds) {
    tell("late", {{"stage", "propagation"}, {"round", number}, {"node", names[client]}, {"seconds", seconds}});
  }

  messages::ClusterView view(messages::Depth depth = messages::whole_history) const {
    messages::ClusterView seen = observer.view(depth);
    seen.now = time;
    return seen;
  }

  actors::Observer observer;
  std::vector<std::string> names;
  double time = 1e9;

 private:
  int k_;
};

}  // namespace labelmesh::test
