#pragma once

#include <functional>

#include "math/coding/verifier.hpp"
#include "math/planning/round_model.hpp"
#include "messages/requests.hpp"

/// Messages that stay inside a process.
namespace labelmesh::messages {

struct Tick {};

/// What is left to do on the actor when work on one of its threads has ended.
struct Continuation {
  std::function<void()> run;
};

struct StartChild {
  std::string name;
};

struct CrashChild {
  std::string name;
};

/// Has the server put a request to a client, and again after each restart, until it is answered or withdrawn.
struct Dispatch {
  std::string client;
  Request request;
  bool essential = true;  ///< the job fails if the client stays away
  std::function<void(Reply)> answered;
};

struct Withdraw {
  std::uint64_t ticket = 0;
};

struct JobEnded {
  std::uint64_t job = 0;  ///< counts the jobs of a standing cluster
  int exit_status = 0;
  std::string summary;  ///< JSON
};

/// The client has sent a wrong product.
struct Distrust {
  std::string client;
};

/// The encoder or the decoder has started, and knows nothing yet.
struct Restarted {};

/// What an operator wants done.
struct Command {
  enum class Verb : std::uint8_t {
    pause,
    resume,
    abort,
    start,
    stop,
    restart,
    drain,
    undrain,
    set_k,
    slow,
    crash,
    logs
  };
  struct Outcome {
    bool done = false;
    std::vector<std::string> lines;  ///< what was done, or why not
  };

  Verb verb = Verb::pause;
  std::string node;   ///< for crash, it may be one of the server's actors: server/encoder; for stop, the reason
  double number = 0;  ///< k, with 0 for auto; or seconds
  std::function<void(Outcome)> answered;
  std::string by;  ///< who gave it

  /// For stop, `number` is the exit status, or this: only the job is to fail, and the cluster stays.
  static constexpr int job_only = 3;
};

/// The operator of the coming rounds; none when they are over.
struct Encode {
  std::shared_ptr<const math::Encodable> source;
  std::string stage;
  std::optional<config::Scheme> scheme;  ///< in place of the cluster's
};

struct SetK {
  std::optional<std::int64_t> k;
};

/// An operator, laid out over named holders.
struct Encoding {
  std::uint64_t epoch = 0;
  std::shared_ptr<const math::Encodable> source;
  std::string stage;
  std::vector<std::string> holders;
  math::Layout layout;
  std::vector<math::ShareMaker> shares;
  std::optional<math::Verifier> verifier;
};

/// The recent replies under one encoding, late ones too.
struct Timings {
  std::shared_ptr<const Encoding> encoding;
  Index columns = 0;
  Index rounds = 0;  ///< under this encoding
  std::vector<math::Timing> replies;
};

/// How a round went.
struct Round {
  struct Arrival {
    std::string client;
    math::Timing timing;
  };

  std::uint64_t ticket = 0;
  Matrix product;
  double seconds = 0;
  std::vector<Arrival> first;  ///< the replies that ended it, in their order
  std::shared_ptr<const Encoding> encoding;
};

/// Starts a round, or starts it again.
struct Multiply {
  std::shared_ptr<const math::Encodable> source;
  std::uint64_t ticket = 0;
  Index round = 0;  ///< as the stage counts them
  Matrix x;
  std::function<void(Round)> ended;
};

}  // namespace labelmesh::messages
