#pragma once

#include "actors/background.hpp"
#include "config/cluster.hpp"
#include "messages/rounds.hpp"

namespace labelmesh::actors {

/// Holds a client's share and multiplies it, on a thread of its own and for the newest round only. The callbacks run
/// on that thread.
class Multiplier {
 public:
  Multiplier(const config::Client& client, int threads, std::function<void(std::exception_ptr)> failed);

  void replace(const messages::ShareHeader& header, std::function<void()> loaded);
  void add(messages::SharePiece piece);
  void multiply(messages::Iterate iterate, std::function<void(messages::Product)> done);
  void stop();

 private:
  void run(std::function<void()> task);
  void cancel();

  const config::Client& client_;
  int threads_;
  std::function<void(std::exception_ptr)> failed_;
  std::shared_ptr<std::atomic<bool>> cancelled_;  ///< of the newest product

  // Used on the thread only.
  messages::ShareHeader header_;
  std::optional<math::Share> share_;
  std::function<void()> loaded_;
  int cut_short_ = 0;

  Background thread_;
};

}  // namespace labelmesh::actors
