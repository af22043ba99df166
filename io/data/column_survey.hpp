#pragma once

#include "io/data/schema.hpp"
#include "io/data/table.hpp"

namespace labelmesh::io {

/// A column read as text.
struct ColumnValues {
  std::vector<std::string> keys;     ///< the different values, as value keys
  std::vector<Index> counts;         ///< of rows, for each key
  std::vector<std::int32_t> of_row;  ///< a place in `keys`; -1 for a missing cell
  bool complete = true;              ///< false if there were too many values to go on
};

ColumnValues column_values(const Table& table, Index column, Index most_values);

/// What a column holds. Throws an InputError for text among numbers.
SurveyColumn survey_column(const Table& table, Index column, const config::Data& options);

/// All columns but the label, the id and the ignored ones.
std::vector<SurveyColumn> survey_columns(const Table& table, const config::Data& options);

/// Whether a column of this name is likely to hold ids, as "id", "record_id" and "Patient No" are.
bool names_an_id(const std::string& name);

/// The same, or a name such as "index" or "no".
bool names_rows(const std::string& name);

/// Whether such ids are likely to be those of people or devices, as "patient_id" and "MRN" are.
bool names_a_subject(const std::string& name);

/// Whether a column of this name is likely to hold times, as "visit_date" and "created_at" are.
bool names_a_time(const std::string& name);

/// The column that tells whose row it is: the stated one, or else one with such a name.
std::optional<Index> subject_column(const Table& table, const config::Data& options);

/// Whether `names` holds `name`, whatever its case and spacing.
bool lists(const std::vector<std::string>& names, std::string_view name);

}  // namespace labelmesh::io
