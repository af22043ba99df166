#pragma once

#include <map>

#include "config/data.hpp"
#include "io/data/csv_scanner.hpp"
#include "io/data/table_layout.hpp"
#include "math/types.hpp"

namespace labelmesh::io {

/// A CSV file, read in one pass.
class Table {
 public:
  /// A cell that is neither a number nor missing.
  struct Word {
    RowId row;
    Cell cell;
  };

  /// Throws an InputError that names the line if the file is not a table, or is past a limit.
  Table(const InputFile& file, const config::Data& options);

  Index rows() const { return std::ssize(row_starts_); }
  Index columns() const { return std::ssize(layout_.names); }
  /// Without the unnamed columns at the right, which trailing separators make.
  Index used_columns() const;
  const TableLayout& layout() const { return layout_; }
  const std::string& file_name() const { return file_.name(); }
  const std::string& name(Index column) const { return layout_.names[column]; }

  /// The column of this name, whatever its case and spacing. Throws an InputError if there are two.
  std::optional<Index> find(std::string_view name) const;
  std::optional<Index> label_column() const { return label_column_; }
  std::optional<Index> id_column() const { return id_column_; }

  /// What was mended in the cells, for the site's own eyes.
  const std::vector<std::string>& notes() const { return notes_; }
  /// What `numbers` has taken off a column's cells, so that single precision holds their differences. Most often 0.
  double origin(Index column) const { return columns_[column].origin; }
  /// Whether the column was worked out from one of time_columns, or is such a one.
  bool is_derived(Index column) const { return columns_[column].is_derived; }
  bool gave_times(Index column) const { return columns_[column].gave_times; }

  /// All cells, with NaN for those that are not numbers.
  Eigen::Map<const Matrix> numbers() const { return {numbers_.data(), rows(), columns()}; }
  /// The first rows in full precision, which long ids need.
  Eigen::Map<const MatrixD> head() const { return {head_.data(), std::ssize(head_) / columns(), columns()}; }
  const std::vector<Word>& words(Index column) const { return columns_[column].words; }

  /// A cell as typed. That is quick for the label and the id, and takes a pass over the row for other columns.
  Cell cell(Index row, Index column) const;
  /// A cell's number in full precision.
  std::optional<double> number(Index row, Index column) const;
  /// A row as it stands in the file, without its line end. The cell of column `blank`, if any, is emptied.
  std::string row_text(Index row, std::optional<Index> blank) const;

  /// Throws an InputError if a cell of the column is text, too large, or has a comma that could mean two things.
  void require_numbers(Index column) const;

  /// "FILE:LINE", for errors.
  std::string place(Index row) const { return place_of(row_starts_[row]); }

 private:
  struct Column {
    std::uint8_t marks = 0;     ///< the Marks of all its cells
    std::uint8_t grouping = 0;  ///< the doubtful mark that groups digits here
    bool unsettled = false;     ///< nothing tells what its commas mean
    bool keeps_cells = false;
    bool is_derived = false;
    bool gave_times = false;
    double origin = 0;
    std::optional<RowId> too_large;
    std::vector<Word> words;
    std::vector<Cell> cells;

    double value(Number number) const {
      return number.marks & grouping ? std::round(number.value * 1000) : number.value;
    }
  };

  void read_rows();
  void read_row(CsvScanner& scanner);
  double read_cell(CsvScanner& scanner, Column& column, bool& filled);
  bool settle_marks(config::DecimalMark stated);
  void rename_columns();
  bool settle_origins();
  void mend();
  void recode(const config::Recoding& recoding);
  void mend_strays();
  void convert(const config::Unit& unit);
  void derive_times(const config::TimeColumn& wanted);
  void add_column(std::string name, std::vector<double> values);
  void set_number(Index row, Index column, double number);
  Index mapped_column(const std::string& name, const char* key) const;
  void refuse_units() const;
  void refuse_totals() const;
  std::string_view rest_from(Index row) const { return {row_starts_[row], layout_.body.data() + layout_.body.size()}; }
  std::string place_of(const char* position) const;

  std::shared_ptr<const config::Data> options_;  ///< recoded words refer to it
  InputFile file_;
  TableLayout layout_;
  std::multimap<std::string, Index> by_name_;
  std::optional<Index> label_column_;
  std::optional<Index> id_column_;
  Index least_cells_ = 0;  ///< of a row
  std::vector<Column> columns_;
  std::vector<const char*> row_starts_;
  std::vector<float> numbers_;
  std::vector<double> head_;
  std::vector<std::string> notes_;
  bool has_origins_ = false;
  std::vector<double> row_;  ///< the one being read
};

}  // namespace labelmesh::io
