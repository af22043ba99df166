#pragma once

#include "io/clock.hpp"
#include "messages/local.hpp"

namespace labelmesh::pipeline {

/// The clients that can take work now and may see coordinates.
struct Searchers {
  std::vector<std::string> names;
  bool on_our_cores = false;  ///< one of them runs on the server's machine
};

/// The clients, as a job sees them. Every call blocks the job's own thread, waits while the job is paused, and throws
/// JobStopped once it has been stopped.
class Executor {
 public:
  struct Answered {
    std::uint64_t ticket = 0;
    messages::Reply reply;
  };

  virtual ~Executor() = default;

  /// Only waits or throws.
  virtual void proceed() = 0;

  /// Sends a request and returns its ticket. The job fails if the client of an `essential` one stays away.
  virtual std::uint64_t ask(const std::string& client, messages::Request request, bool essential) = 0;
  virtual std::optional<Answered> next_answer(Seconds timeout) = 0;
  virtual void withdraw(std::uint64_t ticket) = 0;

  /// No honest answer is larger.
  virtual void limit_answers(std::uint64_t /*bytes*/) {}

  virtual Searchers searchers() = 0;

  /// Starts to hand out shares of the operator for the coming rounds. An empty one frees them.
  virtual void encode(messages::Encode operation) = 0;
  virtual messages::Round multiply(Index round, const Matrix& x) = 0;
};

struct JobStopped : std::runtime_error {
  JobStopped() : std::runtime_error("the job was stopped") {}
};

}  // namespace labelmesh::pipeline
