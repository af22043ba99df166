#include "io/model/propagated.hpp"

#include "io/data/csv_scanner.hpp"
#include "io/data/csv_writer.hpp"
#include "io/data/input_file.hpp"
#include "io/data/label_file.hpp"
#include "io/data/text.hpp"
#include "io/files.hpp"

namespace labelmesh::io {

Propagated read_propagated(const std::filesystem::path& folder, const SiteData& data) {
  const InputFile file = InputFile(folder / "labels.csv").decoded("UTF-8");
  const auto source = folder / source_file_name;
  if (exists(source) && trim(read_file(source)) != std::to_string(data.fingerprint()))
    throw InputError("{} was made before the site's files changed; repeat labelmesh run", file.name());

  CsvScanner scanner(file.content(), ',');
  const auto refuse = [&](std::string_view problem, const char* where) {
    throw InputError("{}:{}: {}; repeat labelmesh run", file.name(), line_number(file.content(), where), problem);
  };
  scanner.row(4);
  Propagated found;
  for (RowId row = 0; row < data.rows(); ++row) {
    const char* const line = scanner.position();
    if (scanner.done()) refuse("it has fewer rows than the data", line);
    const auto cells = scanner.row(4);
    if (cells.size() < 4) refuse("the columns must be id,label,confidence,source", line);
    if (unguarded(cells[0].text()) != unguarded(data.id(row))) refuse("the id is not that of the data's row", line);
    if (cells[1].raw.empty() || std::ranges::binary_search(data.labels().rows, row)) continue;
    const double confidence = plain_number(cells[2].raw).value_or(-1);
    if (confidence < 0 || confidence > 1) refuse("the confidence must be a number from 0 to 1", line);
    if (confidence == 0) continue;
    found.rows.push_back(row);
    found.labels.push_back(unguarded(cells[1].text()));
    found.confidence.push_back(static_cast<float>(confidence));
  }
  for (const char* line = scanner.position(); !scanner.done(); line = scanner.position())
    if (scanner.row(2).size() > 1) refuse("it has more rows than the data", line);
  return found;
}

}  // namespace labelmesh::io
