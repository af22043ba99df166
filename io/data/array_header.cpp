#include <algorithm>
#include <charconv>

#include "config/error.hpp"
#include "io/data/array.hpp"
#include "io/data/text.hpp"

namespace labelmesh::io {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";

[[noreturn]] void refuse_header(const InputFile& file) {
  throw InputError("{} has a damaged header; save or copy the array again", file.name());
}

/// An unsigned number of `size` bytes in the header.
Index header_number(const InputFile& file, std::size_t at, std::size_t size, bool big_endian) {
  if (at + size > file.content().size()) refuse_header(file);
  Index value = 0;
  for (std::size_t i = 0; i < size; ++i)
    value = value << 8 | static_cast<std::uint8_t>(file.content()[at + (big_endian ? i : size - 1 - i)]);
  return value;
}

Array::Layout idx_layout(const InputFile& file) {
  const int type = file.content()[2] - 8;
  Array::Layout layout{.kind = "ui?iiff"[type], .bytes = "1102448"[type] - '0', .big_endian = true, .start = 4};
  for (int axis = 0; axis < file.content()[3]; ++axis, layout.start += 4)
    layout.shape.push_back(header_number(file, layout.start, 4, true));
  return layout;
}

/// Reads the value of 'descr' at the start of `text`: a string such as '<f4', or a list of fields.
void read_cell_type(const InputFile& file, std::string_view text, Array::Layout& layout) {
  if (text.starts_with('['))
    throw InputError("{} holds records with named fields; save it as a table, with pandas.DataFrame(array).to_csv",
                     file.name());
  if (text.starts_with('u')) text.remove_prefix(1);  // a string of Python 2
  if (!text.starts_with('\'') && !text.starts_with('"')) refuse_header(file);
  const auto type = text.substr(1, text.find(text[0], 1) - 1);
  const auto letter = type.find_first_not_of("<>=|");
  if (letter > 1) refuse_header(file);
  layout.big_endian = type[0] == '>';
  layout.kind = type[letter];
  int size = 0;
  std::from_chars(type.data() + letter + 1, type.data() + type.size(), size);
  layout.bytes = Index{size} * (layout.kind == 'U' ? 4 : 1);
  // A float of 16 bytes is laid out differently on each kind of machine, and the file does not say on which.
  const bool number = std::string_view("biuf").find(layout.kind) != std::string_view::npos &&
                      (size == 2 || size == 4 || size == 8 || (size == 1 && layout.kind != 'f'));
  if (!number && !((layout.kind == 'S' || layout.kind == 'U') && size > 0))
    throw InputError("{} holds {}, which cannot be read; save it with .astype(float), or labels with .astype(str)",
                     file.name(), layout.kind == 'O' ? "Python objects" : "cells of type " + quote(type));
}

/// The header is a Python dictionary, such as {'descr': '<f4', 'fortran_order': False, 'shape': (3, 2), }.
Array::Layout npy_layout(const InputFile& file) {
  const Index version = header_number(file, 6, 1, false);
  if (version < 1 || version > 3)
    throw InputError("{} is a .npy file of version {}, and only 1 to 3 can be read; save it in one of those, or as CSV",
                     file.name(), version);
  const std::size_t length_bytes = version == 1 ? 2 : 4;
  Array::Layout layout{.start = 8 + length_bytes + header_number(file, 8, length_bytes, false)};
  if (layout.start > file.content().size()) refuse_header(file);
  const auto header = file.content().substr(0, layout.start);
  const auto after = [&](std::string_view key) {
    const auto value = header.find_first_not_of(": \t\r\n", header.find(':', header.find(key)));
    if (value == std::string_view::npos) refuse_header(file);
    return header.substr(value);
  };

  read_cell_type(file, after("descr"), layout);
  const auto order = after("fortran_order");
  layout.fortran = order.starts_with("True");
  if (!layout.fortran && !order.starts_with("False")) refuse_header(file);
  auto shape = after("shape");
  shape = shape.substr(0, shape.find(')'));
  for (std::size_t at = 0; (at = shape.find_first_of("-0123456789", at)) != std::string_view::npos;) {
    const auto [end, error] = std::from_chars(&shape[at], shape.data() + shape.size(), layout.shape.emplace_back());
    if (error != std::errc() || layout.shape.back() < 0 || layout.shape.size() > 32) refuse_header(file);
    at = end - shape.data();
  }
  return layout;
}

}  // namespace

bool Array::recognises(const InputFile& file) {
  const auto start = file.content();
  return start.starts_with(npy_magic) || (start.size() >= 4 && start[0] == 0 && start[1] == 0 && start[2] >= 8 &&
                                          start[2] <= 14 && start[2] != 10 && start[3] >= 1 && start[3] <= 32);
}

Array::Layout read_layout(const InputFile& file) {
  if (!Array::recognises(file)) throw InputError("{} is not an array; give a .npy or IDX file", file.name());
  return file.content().starts_with(npy_magic) ? npy_layout(file) : idx_layout(file);
}

std::string npy_header(std::string_view type, Index rows, Index columns) {
  const auto fields =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}, {}), }}", type, rows, columns);
  // Version 1.0, and 118 bytes to follow: the cells start at byte 128.
  return fmt::format("{}{}{:<117}\n", npy_magic, std::string_view("\1\0\x76\0", 4), fields);
}

}  // namespace labelmesh::io
