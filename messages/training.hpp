#pragma once

#include "config/cluster.hpp"
#include "io/archive.hpp"
#include "math/training/link.hpp"
#include "math/training/validation.hpp"
#include "messages/wire.hpp"

template <>
inline constexpr bool labelmesh::io::archive::is_raw<labelmesh::math::Status> = true;

/// Serverless training. Peers are numbered as the sites stand in the cluster file.
namespace labelmesh::messages {

// Between neighbours.

/// The dialler's first message, from which the listener learns its actor.
struct Greeting {
  static constexpr Wire wire{"greeting", io::Role::client};
  std::string run;  ///< the launcher's token; empty if started by hand
};

/// What one peer tells all others on one topic. Each peer passes it on to its neighbours.
struct Note {
  std::int32_t topic = 0;
  std::int32_t origin = 0;
  std::vector<std::uint8_t> content;
};

/// The topic and the origin of a note.
using NoteKey = std::array<std::int32_t, 2>;

/// Notes travel together, as every peer gets one from every other. A long one is offered first, and sent if wanted.
struct Notes {
  static constexpr Wire wire{"notes", io::Role::client};
  std::vector<Note> all;
  std::vector<NoteKey> offered;
  std::vector<NoteKey> wanted;
};

/// The seed of a mask that the sender adds to its totals, and the receiver takes from its own. It is not passed on.
struct MaskSeed {
  static constexpr Wire wire{"mask seed", io::Role::client};
  std::array<std::uint64_t, 4> words{};
};

struct TrainingShare {
  static constexpr Wire wire{"training share", io::Role::client};
  std::int32_t phase = 0;
  math::PeerShare share;
};

// Between a peer and the watcher, which never gets data, gradients or weights.

/// Where a peer listens for its neighbours. It follows the Hello.
struct Whereabouts {
  static constexpr Wire wire{"whereabouts", io::Role::client};
  config::Address address;
};

struct Directory {
  static constexpr Wire wire{"directory", io::Role::server};
  std::vector<config::Address> addresses;  ///< of each peer; the port is 0 while it is not known
  bool paused = false;                     ///< by an operator
};

struct StepReport {
  std::int32_t phase = 0;
  std::int64_t step = 0;
  double objective = 0;     ///< this peer's part
  double disagreement = 0;  ///< the relative distance of its weights from its neighbours'
  double test_error = -1;   ///< the share that is wrong, or the mean squared error; negative if not measured
  std::int32_t back_offs = 0;
};

struct TrainingProgress {
  static constexpr Wire wire{"training progress", io::Role::client};
  std::vector<StepReport> steps;
  std::int64_t resumed_at = 0;  ///< the step of the checkpoint that it has just loaded, if any
};

/// A site's rows, and how many of them have a label to learn from.
struct TrainingRows {
  std::int64_t all = 0;
  std::int64_t given = 0;
  std::int64_t propagated = 0;
};

/// What the model was calibrated on. The figure is a total over all sites, and the same at each.
struct Validation {
  enum class Basis : std::uint8_t { none, interrupted, propagated, held_out };
  Basis basis = Basis::none;
  math::HeldOutFigure figure;
};

/// How training ended at one peer.
struct TrainingOutcome {
  static constexpr Wire wire{"training outcome", io::Role::client};
  std::int32_t exit_status = 0;
  std::string status;
  std::string reason;      ///< unless it has converged
  std::string model_file;  ///< the name of the file that it has written, if any
  TrainingRows rows;
  std::int64_t steps = 0;      ///< 0 if it failed on the way
  std::int64_t own_steps = 0;  ///< those that this peer took part in
  std::int64_t weights = 0;    ///< their number
  std::vector<std::string> absent;
  std::uint64_t bytes_sent = 0;
  std::uint64_t peak_memory = 0;
  Validation validation;
};

}  // namespace labelmesh::messages
