#pragma once

#include "io/data/input_file.hpp"
#include "io/data/strays.hpp"

namespace labelmesh::io {

/// A .npy or IDX file. Its first axis counts the rows, and the others are flattened to columns.
class Array final : public math::Features {
 public:
  /// Whether the file starts as an array does.
  static bool recognises(const InputFile& file);

  /// Throws an InputError if the file is damaged, past a limit or of an unusual type.
  explicit Array(InputFile file);

  Index rows() const override { return rows_; }
  Index columns() const override { return std::ssize(offsets_); }
  void read(Index first, MatrixSpan out) const override;
  void prefetch(Index row) const override;

  /// Throws an InputError unless each cell is NaN or a number of usable size.
  void require_numbers() const;

  /// Finds the missing codes, wild cells and origins of the columns, which `read` then applies. Returns notes on them.
  std::vector<std::string> mend(const config::Data& options);

  /// Of the whole array, the rows first.
  const std::vector<Index>& shape() const { return layout_.shape; }

  /// As for a Table; empty for 0.
  const std::vector<double>& origins() const { return origins_; }

  /// The first cell of a row as a person would type it; empty for NaN.
  std::string text(Index row) const;

  /// A .npy file of these rows, in the array's own type.
  std::string npy_of(std::span<const RowId> rows) const;

  /// How the cells lie in the file.
  struct Layout {
    char kind = 0;  ///< NumPy's letter: b, i, u, f, S or U
    Index bytes = 0;
    bool big_endian = false;
    bool fortran = false;
    std::vector<Index> shape;
    std::size_t start = 0;
  };

 private:
  const char* row_start(Index row) const { return file_.content().data() + layout_.start + row * row_step_; }
  bool is_text() const { return layout_.kind == 'S' || layout_.kind == 'U'; }

  InputFile file_;
  Layout layout_;
  Index rows_ = 0;
  Index row_step_ = 0;
  std::vector<Index> offsets_;  ///< of each column's cell from the start of its row
  std::vector<double> origins_;
  std::vector<Strays> strays_;
};

/// The start of a .npy file of rows in C order. `type` is NumPy's name for it, such as "<f4".
std::string npy_header(std::string_view type, Index rows, Index columns);

/// Reads the header of a file that Array recognises.
Array::Layout read_layout(const InputFile& file);

}  // namespace labelmesh::io
