#pragma once

#include "config/data.hpp"
#include "math/scaling.hpp"

/// How sites agree on their columns. Both structs are packed and sealed under the site key.
namespace labelmesh::io {

/// What a column of a table holds at one site.
enum class ColumnKind : std::uint8_t {
  empty,
  numbers,
  distinct_numbers,  ///< whole and all different: a feature, unless another site can tell that it is an id
  identifier,
  categories,
  free_text,
  times,
};

struct SurveyColumn {
  std::string name;
  ColumnKind kind = ColumnKind::empty;
  std::vector<std::string> categories;  ///< only those that several rows share, as value keys
};

/// One site's columns.
struct Survey {
  std::string site;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  bool is_table = false;
  std::vector<SurveyColumn> named;   ///< a table's columns, without the label, the id and the ignored ones
  std::vector<std::string> ignored;  ///< the names in ignore_columns that the table has

  /// A site that is too small for a group says nothing of its columns.
  bool is_silent() const { return rows == 0 && !is_table; }
};

/// A column in use. It gives one feature, or one for each of its categories.
struct SchemaColumn {
  std::string name;
  std::vector<std::string> categories;
  std::vector<std::string> lacking;  ///< the sites at which it counts as missing. If there are any, a file may lack it.

  Index width() const { return std::max<Index>(1, std::ssize(categories)); }
  bool is_lacking_at(const std::string& site) const { return std::ranges::count(lacking, site) > 0; }
};

/// The rows of a matrix that describes features, a column each. The deviation is that of subjects, not of their means.
enum Figure : std::uint8_t { mean_figure, deviation_figure, low_figure, high_figure, figure_count };

struct FiguresOfSite {
  std::string site;
  Matrix figures;
};

/// The features of all sites.
struct Schema {
  std::int64_t features = 0;
  std::vector<std::string> notes;     ///< what was left out or encoded and why, for each site's log
  std::vector<SchemaColumn> columns;  ///< empty if all sites have arrays
  std::vector<double> origins;        ///< taken off each feature; empty for 0
  Matrix figures;                     ///< of all sites together; empty if they are not known
  std::vector<FiguresOfSite> sites;

  double origin(Index feature) const { return origins.empty() ? 0 : origins[feature]; }
};

/// Whether a site has declared that it truly differs in a column.
using Acceptance = std::function<bool(const std::string& site, const std::string& column)>;

/// Throws an InputError if the sites do not fit together. Its text names sites and columns, never a cell's content.
Schema agree_on_columns(std::span<const Survey> surveys, const config::Data& options,
                        const Acceptance& accepts = nullptr);

math::ScalingOptions scaling_options(const Schema& schema, const config::Data& options);

}  // namespace labelmesh::io
