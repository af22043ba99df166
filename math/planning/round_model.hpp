#pragma once

#include "math/coding/layout.hpp"

namespace labelmesh::math {

/// One reply in a round.
struct Timing {
  int holder = 0;
  double seconds = 0;    ///< there and back
  double computing = 0;  ///< of them, on the product
};

/// An operator and its iterate, by size.
struct Workload {
  double entries = 0;
  Index columns = 1;           ///< of the iterate
  double touched = 0;          ///< the mean number of the iterate's rows that a share needed when it was measured
  double bytes_per_entry = 0;  ///< of a share on its way; 0 if holders build it from coordinates
};

/// What is known of the way between the server and its clients.
struct Route {
  double latency = 0;           ///< of an empty round trip
  double seconds_per_byte = 0;  ///< of the server's link, which all holders share; 0 if it was not measured
  double holders_per_core = 0;  ///< where they share a host
};

/// Predicts the round time of any layout from replies that were timed under one. A reply's time is split into the
/// route's, which goes with the bytes; computing, which goes with the share's entries; and waiting, which goes with its
/// rows, as in the shifted exponential model.
class RoundModel {
 public:
  RoundModel(Layout measured, Workload workload, Route route, std::vector<Timing> timings);

  struct Forecast {
    double round_seconds = 0;
    double round_bytes = 0;
    double setup_seconds = 0;  ///< of sending the shares
  };
  Forecast forecast(const Layout& layout) const;

  /// The k from 1 to `most` with the shortest round under an MDS code.
  Index fastest_k(Index most) const;

  /// Each holder's speed beside the typical one, as 1, 1/2 or 1/4; 0 if it has answered too rarely to tell.
  std::vector<double> speeds() const;

 private:
  struct Load {
    double rows = 0;
    double entries = 0;
    double bytes = 0;  ///< in each round
  };
  double coverage(const Layout& layout, int holder) const;
  Load load(const Layout& layout, int holder) const;
  Load mean_load(const Layout& layout) const;

  Layout measured_;
  Workload workload_;
  Route route_;
  std::vector<Timing> timings_;
  double spread_ = 1;  ///< a share of the fraction f of the rows leaves (1 − f)^spread of the iterate untouched
};

}  // namespace labelmesh::math
