#pragma once

#include "messages/console.hpp"
#include "messages/local.hpp"
#include "messages/membership.hpp"
#include "messages/part.hpp"
#include "messages/requests.hpp"
#include "messages/rounds.hpp"

/// Every actor of a labelling job, by the messages that it takes.
namespace labelmesh::messages {

struct Assignment;
struct Attached;
struct Colleagues;
struct Connected;

// clang-format off
using SupervisorActor = Interface<
    Here<StartChild>,    // from itself, after the back-off
    Here<CrashChild>>;   // a drill

using ClientActor = Interface<
    Remote<Request>, Remote<Order>, Remote<Dismissal>,  // from the server
    Remote<Welcome>, Remote<JobTerms>, Remote<JobOutcome>,
    Remote<ShareHeader>, Remote<SharePiece>,           // from the encoder
    Remote<Iterate>,                                   // from the decoder
    Here<Connected>, Here<Continuation>,               // from its own threads
    Here<Tick>>;

using ServerActor = Interface<
    Remote<Hello>, Remote<Answer>,                     // from clients
    Remote<SiteState>, Remote<JobWanted>,
    Here<Dispatch>, Here<Withdraw>, Here<JobEnded>,    // from the job
    Here<Distrust>,                                    // from the decoder
    Here<Restarted>,                                   // from the encoder or the decoder
    Here<Command>,                                     // from the monitor
    Here<Tick>>;

using EncoderActor = Interface<
    Here<Encode>,                                      // from the job
    Here<Colleagues>, Here<SetK>,                      // from the server
    Here<Timings>,                                     // from the decoder
    Remote<ShareLoaded>>;                              // from clients

using DecoderActor = Interface<
    Here<Multiply>,                                    // from the job
    Here<Assignment>,                                  // from the encoder
    Remote<Product>,                                   // from clients
    Here<Tick>>;

using MonitorActor = Interface<
    Remote<ViewRequest>, Remote<CommandRequest>,       // from consoles
    Here<JobOver>,                                     // from the event log
    Here<Continuation>,                                // from the server, with a command's outcome
    Here<Tick>>;

using ConsoleActor = Interface<
    Remote<ViewReply>, Remote<CommandReply>,           // from the monitor
    Here<ViewRequest>, Here<CommandRequest>,           // from the operator's thread
    Here<Attached>,                                    // from its own thread
    Here<Tick>>;
// clang-format on

/// A console's own thread has reached the monitor.
struct Attached {
  MonitorActor monitor;
};

/// A client's own thread has reached the server.
struct Connected {
  ServerActor server;
};

/// The clients that can take work now, the server's own worker among them.
struct Colleagues {
  struct One {
    std::string name;
    bool site = false;
    ClientActor actor;
  };
  std::vector<One> all;
};

/// An encoding, or none, and for each of its holders the client if that has loaded its share.
struct Assignment {
  std::shared_ptr<const Encoding> encoding;
  std::vector<ClientActor> ready;
};

}  // namespace labelmesh::messages
