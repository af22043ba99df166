#pragma once

#include "io/data/labels.hpp"
#include "io/data/schema.hpp"

namespace labelmesh::io {

/// What a site's release looks like, column by column, so that the sites can be compared. It is sealed for the other
/// sites, as the Survey is.
struct Profile {
  std::string site;
  std::int64_t subjects = 0;
  std::vector<std::string> keys;  ///< of its columns and categories; empty for an array
  std::vector<double> origins;    ///< that its cells are taken from; empty for 0
  Matrix figures;                 ///< a row for each Figure; empty if sites may not see each other's means
  std::vector<std::string> classes;
  std::vector<std::int64_t> class_counts;
  bool fully_labelled = false;
  std::vector<std::string> accepted;  ///< the columns whose differences it has declared real
};

/// The Figures of these rows or means. Where there are `deviations`, the subjects behind the means spread by these.
Matrix column_figures(const math::Features& rows, const VectorD& deviations);

/// One column of some sites' rows.
struct Spread {
  double mean = NAN;  ///< NaN if they have no cell
  double deviation = 0;
  double low = 0;
  double high = 0;
  double subjects = 0;

  static Spread of(const Matrix& figures, Index column, double origin, double subjects);
  bool is_known() const { return !std::isnan(mean); }
  bool varies() const { return is_known() && deviation > 0; }
  Spread& operator+=(const Spread& other);
};

/// How far the means lie apart, in deviations of the wider one.
double separation(const Spread& a, const Spread& b);

}  // namespace labelmesh::io
