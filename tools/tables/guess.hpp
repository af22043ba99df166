#pragma once

#include "io/data/site_data.hpp"
#include "io/data/table.hpp"

/// What `init` and `split` work out from the files themselves.
namespace labelmesh::tools {

/// Throws an InputError that lists the candidates if in doubt. Being mostly empty is a sign only if `few_labels`.
std::string guess_label_column(std::span<const io::Table> tables, const config::Data& options, bool few_labels);

/// A column that all tables have and that names each row; empty if there is none, or if it is the usual "id".
std::string guess_id_column(std::span<const io::Table> tables, const config::Data& options);

/// A column that all tables have, that looks like an id, and whose values repeat; empty if there is none.
std::string guess_subject_column(std::span<const io::Table> tables, const config::Data& options);

/// A label such as -1 or "unknown" that most rows have, where no row lacks a label otherwise.
std::optional<std::string> guess_marker(std::span<const io::SiteLabels> sites);

/// Whether a column holds many different numbers with fractions, and so no classes.
bool holds_measurements(std::span<const io::Table> tables, const std::string& name);

/// The file of labels beside a data file, such as north.labels.npy for north.npy; empty if there is none.
std::filesystem::path labels_beside(const std::filesystem::path& data);

/// A file's name without its folder and its endings, such as ".csv.gz".
std::string bare_name(const std::filesystem::path& file);

}  // namespace labelmesh::tools
