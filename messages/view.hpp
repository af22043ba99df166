#pragma once

#include <cmath>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

/// The cluster as its events tell it. Consoles and the report show this. Times are in seconds since 1970.
namespace labelmesh::messages {

struct ClientView {
  struct Restarts {
    std::int64_t process = 0;
    std::int64_t actor = 0;
  };

  std::string name;
  std::string state;
  bool site = false;
  std::int64_t pid = 0;
  std::int64_t threads = 0;
  Restarts restarts;
  bool holder = false;         ///< of a share in the current encoding
  std::int64_t rounds = 0;     ///< of this job, in which it held a share
  std::int64_t first = 0;      ///< those that its reply helped to end
  std::vector<float> seconds;  ///< its latest replies, late ones too
};

struct ServerView {
  struct Child {
    std::string name;
    std::int64_t restarts = 0;
  };

  std::string address;
  std::int64_t pid = 0;
  std::int64_t restarts = 0;  ///< of the process
  std::vector<Child> children;
};

struct JobView {
  double began = 0;
  double ended = 0;  ///< 0 while it runs
  bool paused = false;
  std::string status;  ///< once it has ended
  std::string error;
  std::int32_t exit_status = 0;
  std::string scheme;  ///< once shares are laid out
  std::int64_t n = 0;
  std::int64_t k = 0;
  double tolerance = NAN;  ///< the residual that will end the stage
};

struct StageView {
  std::string name;
  double began = 0;
  double ended = 0;  ///< 0 while it runs
};

/// What one holder did in a round.
struct ReplyView {
  enum class Kind : std::uint8_t { missing, first, late, wrong };

  std::uint16_t client = 0;  ///< its place in ClusterView::clients
  Kind kind = Kind::missing;
  float seconds = 0;
};

struct RoundView {
  enum class Measure : std::uint8_t { none, residual, objective };

  std::string stage;
  std::int64_t number = 0;  ///< as the stage counts
  double ended = 0;
  double seconds = NAN;  ///< peers that train report none
  Measure measure = Measure::none;
  double value = NAN;  ///< of the measure
  std::int64_t k = 0;
  std::vector<ReplyView> replies;  ///< the first k in their order, then the other holders
};

/// An event that an operator would want to read.
struct NoteView {
  double time = 0;
  std::string kind;  ///< that of the event; for a client, its new state or "restart"
  std::string node;
  std::string text;
};

struct ClusterView {
  double now = 0;
  ServerView server;
  JobView job;
  std::vector<ClientView> clients;  ///< the server's own worker is among them once it has held a share
  std::vector<StageView> stages;
  std::deque<RoundView> rounds;  ///< oldest first: an even sample of the earlier ones, then all of the latest
  std::int64_t sampled = 0;      ///< how many of `rounds` are that sample
  std::int64_t stride = 1;       ///< the rounds that each of those stands for
  std::deque<NoteView> notes;
};

/// How much of the latest history a view should hold.
struct Depth {
  std::uint32_t rounds = 1;
  std::uint32_t notes = 0;
};

inline constexpr Depth whole_history{UINT32_MAX, UINT32_MAX};

}  // namespace labelmesh::messages
