#pragma once

#include <list>
#include <thread>

#include "actors/transport/tls.hpp"

namespace labelmesh::actors {

/// Accepts connections and runs their handshakes side by side, on a thread of its own. Strangers, garbage and silent
/// connections end here: only admitted sessions are passed on.
class Gate {
 public:
  using Arrival = std::function<void(std::unique_ptr<Session>)>;
  Gate(const TlsContext& context, std::vector<io::Descriptor> listeners, Admission admission, Arrival arrival);
  ~Gate();

 private:
  struct Caller {
    std::string origin;
    io::Descriptor socket;  ///< until its first byte comes, which is all that a silent caller costs
    std::unique_ptr<Session> session;
    short events;
    Time deadline;
  };

  void run();
  void accept_from(const io::Descriptor& listener);

  /// Returns whether the caller's handshake goes on.
  bool advance(Caller& caller);

  const TlsContext& context_;
  std::vector<io::Descriptor> listeners_;
  Admission admission_;
  Arrival arrival_;
  io::Descriptor closing_;
  std::list<Caller> callers_;
  Time last_complaint_;
  std::thread thread_;
};

}  // namespace labelmesh::actors
