#pragma once

#include <mutex>

#include "io/events.hpp"
#include "messages/view.hpp"

namespace labelmesh::actors {

/// Folds the events into a view of the cluster, whose size does not grow with the length of the job. Any thread may
/// use it.
class Observer {
 public:
  static constexpr std::size_t latest_rounds = 256;
  static constexpr std::size_t sampled_rounds = 512;
  static constexpr std::size_t latest_notes = 1000;
  static constexpr std::size_t latest_replies = 32;

  void add(const io::Json& event);

  /// Adds the events of this file, which an earlier process of the same run has written.
  void replay(const std::filesystem::path& file);

  messages::ClusterView view(messages::Depth depth) const;

 private:
  struct EarlyReply {
    std::string stage;
    std::int64_t round = 0;
    messages::ReplyView reply;
  };

  void on_start(const io::Json& event);
  void on_finish(const io::Json& event);
  void on_actor(const io::Json& event);
  void on_node(const io::Json& event);
  void on_stage(const io::Json& event);
  void on_encoded(const io::Json& event);
  void on_round(const io::Json& event);
  void on_late(const io::Json& event, messages::ReplyView::Kind kind);

  void end_stage();
  void thin_rounds();
  void note(std::string kind, std::string node, std::string text);
  messages::ReplyView count_reply(const io::Json& reply, messages::ReplyView::Kind kind);
  std::uint16_t place_of(const std::string& name);

  mutable std::mutex mutex_;
  messages::ClusterView view_;
  std::unordered_map<std::string, std::uint16_t> places_;
  std::vector<EarlyReply> early_;  ///< late replies that came before the solver had reported their round
  std::int64_t retired_ = 0;       ///< rounds that are no longer among the latest
};

}  // namespace labelmesh::actors
