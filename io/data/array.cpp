#include "io/data/array.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>
#include <utf8proc.h>

#include "config/error.hpp"
#include "io/data/limits.hpp"
#include "math/kernels/rows.hpp"

namespace labelmesh::io {
namespace {

template <class T>
T load_cell(const char* at, bool big_endian) {
  std::array<char, sizeof(T)> bytes;
  std::memcpy(bytes.data(), at, sizeof(T));
  if (big_endian) std::ranges::reverse(bytes);
  return std::bit_cast<T>(bytes);
}

/// Calls `use` with a value of the cells' type.
template <class Use>
void with_cell_type(const Array::Layout& layout, Use&& use) {
  const auto by_size = [&](auto one, auto two, auto four, auto eight) {
    layout.bytes == 1 ? use(one) : layout.bytes == 2 ? use(two) : layout.bytes == 4 ? use(four) : use(eight);
  };
  if (layout.kind == 'f')
    by_size(Eigen::half{}, Eigen::half{}, float{}, double{});
  else if (layout.kind == 'i')
    by_size(std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{});
  else
    by_size(std::uint8_t{}, std::uint16_t{}, std::uint32_t{}, std::uint64_t{});
}

}  // namespace

Array::Array(InputFile file) : file_(std::move(file)), layout_(read_layout(file_)) {
  const auto& shape = layout_.shape;
  if (shape.empty() || std::ranges::count(shape, 0) > 0)
    throw InputError("{} has no rows or no columns; save an array with a row for each item", file_.name());
  rows_ = shape[0];
  if (rows_ > limits::rows)
    throw InputError("{} has {} rows, and the limit is {}; use a part of them", file_.name(), rows_, limits::rows);
  if (layout_.bytes > limits::cell_bytes)
    throw InputError("{} has cells of more than {} bytes, which is the limit; shorten them", file_.name(),
                     limits::cell_bytes);

  offsets_ = {0};
  for (std::size_t axis = 1; axis < shape.size(); ++axis) {
    if (shape[axis] > limits::columns / columns())
      throw InputError("{} has more than {} columns, which is the limit; reduce them, such as to an embedding",
                       file_.name(), limits::columns);
    std::vector<Index> finer;
    for (const Index offset : offsets_)
      for (Index i = 0; i < shape[axis]; ++i)
        finer.push_back(layout_.fortran ? offset + i * columns() * rows_ * layout_.bytes
                                        : offset * shape[axis] + i * layout_.bytes);
    offsets_ = std::move(finer);
  }
  row_step_ = layout_.bytes * (layout_.fortran ? 1 : columns());
  const std::size_t expected = layout_.start + rows_ * columns() * layout_.bytes;
  if (file_.content().size() != expected)
    throw InputError("{} has {} bytes, but its header promises {}; save or copy it again, as one array", file_.name(),
                     file_.content().size(), expected);
}

void Array::read(Index first, MatrixSpan out) const {
  with_cell_type(layout_, [&]<class T>(T) {
    const Index count = columns();
    for (Index i = 0; i < out.rows(); ++i) {
      const char* from = row_start(first + i);
      float* to = out.row(i).data();
      if (!origins_.empty())
        for (Index j = 0; j < count; ++j)
          to[j] = float(double(load_cell<T>(from + offsets_[j], layout_.big_endian)) - origins_[j]);
      else if (layout_.fortran || (layout_.big_endian && sizeof(T) > 1))
        for (Index j = 0; j < count; ++j)
          to[j] = static_cast<float>(load_cell<T>(from + offsets_[j], layout_.big_endian));
      else if (std::is_same_v<T, std::uint8_t>)
        math::widen(reinterpret_cast<const std::uint8_t*>(from), to, count);
      else
        for (Index j = 0; j < count; ++j) to[j] = static_cast<float>(load_cell<T>(from + j * sizeof(T), false));
      for (const Strays& strays : strays_) to[strays.column] = strays.mended(to[strays.column]);
    }
  });
}

std::vector<std::string> Array::mend(const config::Data& options) {
  // A byte cannot stand far apart.
  if (options.as_typed || (layout_.bytes == 1 && options.missing_codes.empty())) return {};
  std::vector<double> origins(columns());
  std::vector<double> head(std::min<Index>(rows_, 64));
  with_cell_type(layout_, [&]<class T>(T) {
    for (Index j = 0; j < columns(); ++j) {
      for (Index i = 0; i < std::ssize(head); ++i)
        head[i] = double(load_cell<T>(row_start(i) + offsets_[j], layout_.big_endian));
      origins[j] = choose_origin(head);
    }
  });
  if (std::ranges::count(origins, 0) < columns()) origins_ = std::move(origins);
  strays_ = find_strays(*this, options);
  std::vector<std::string> notes;
  for (const Strays& strays : std::span(strays_).first(std::min<std::size_t>(strays_.size(), 20)))
    std::ranges::move(describe(strays, fmt::format("x{}", strays.column + 1)), std::back_inserter(notes));
  return notes;
}

void Array::prefetch(Index row) const {
  for (Index byte = 0; byte < std::min<Index>(row_step_, 1024); byte += 64)
    __builtin_prefetch(row_start(row) + byte, 0, 2);
}

void Array::require_numbers() const {
  if (is_text()) throw InputError("{} holds text; save features with .astype(float), or as a CSV file", file_.name());
  if (layout_.kind != 'f') return;
  Matrix block;
  const Index step = 1 + 8192 / columns();
  for (Index first = 0; first < rows_; first += step) {
    block.resize(std::min(step, rows_ - first), columns());
    read(first, block);
    const auto too_large = [](float cell) { return std::abs(cell) > static_cast<float>(limits::number); };
    const std::span cells(block.data(), block.size());
    if (std::ranges::count_if(cells, too_large) == 0) continue;
    const Index at = std::ranges::find_if(cells, too_large) - cells.begin();
    throw InputError("{}: row {}, column {} is infinite or larger than {}; write NaN for a missing cell", file_.name(),
                     first + at / columns() + 1, at % columns() + 1, limits::number);
  }
}

std::string Array::text(Index row) const {
  const char* at = row_start(row);
  std::string typed;
  if (layout_.kind == 'S') {
    typed.assign(at, strnlen(at, layout_.bytes));
  } else if (layout_.kind == 'U') {
    for (Index i = 0; i < layout_.bytes; i += 4) {
      const auto letter = load_cell<std::int32_t>(at + i, layout_.big_endian);
      if (letter == 0) break;
      std::uint8_t bytes[4];
      typed.append(bytes, bytes + utf8proc_encode_char(letter, bytes));
    }
  } else if (layout_.kind == 'b') {
    typed = *at ? "True" : "False";
  } else {
    with_cell_type(layout_, [&]<class T>(T) {
      const auto value = +load_cell<T>(at, layout_.big_endian);
      using Printed = std::conditional_t<std::is_same_v<T, Eigen::half>, float, decltype(value)>;
      if (!std::isnan(static_cast<double>(value))) typed = fmt::to_string(static_cast<Printed>(value));
    });
  }
  return typed;
}

std::string Array::npy_of(std::span<const RowId> rows) const {
  const auto type = fmt::format("{}{}{}", layout_.big_endian ? '>' : '<', layout_.kind, layout_.bytes);
  std::string content = npy_header(type, std::ssize(rows), columns());
  content.reserve(content.size() + rows.size() * columns() * layout_.bytes);
  for (const RowId row : rows) {
    if (layout_.fortran)
      for (const Index offset : offsets_) content.append(row_start(row) + offset, layout_.bytes);
    else
      content.append(row_start(row), row_step_);
  }
  return content;
}

}  // namespace labelmesh::io
