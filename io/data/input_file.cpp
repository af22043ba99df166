#include "io/data/input_file.hpp"

#include <cstring>
#include <span>
#include <thread>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <uniconv.h>
#include <unistd.h>
#include <zlib.h>

#include "config/error.hpp"
#include "io/data/limits.hpp"
#include "io/data/text.hpp"
#include "io/file_stamp.hpp"
#include "io/files.hpp"

namespace labelmesh::io {
namespace {

/// Bytes whose number is not known in advance. realloc moves the pages of a large block without copying them.
struct GrowingBytes {
  std::unique_ptr<char, void (*)(void*)> block{nullptr, std::free};
  std::size_t size = 0;

  /// Where the next bytes of this file go.
  std::span<char> room(const std::string& file) {
    constexpr std::size_t step = 1 << 22;
    const std::size_t more = step - size % step;
    char* old = block.release();
    auto* grown = static_cast<char*>(std::realloc(old, size + more));
    block.reset(grown ? grown : old);
    if (!grown) refuse_for_memory(file);
    return {grown + size, more};
  }
};

}  // namespace

void refuse_for_memory(const std::string& file) {
  throw InputError("{} does not fit in the memory that this process may use; allow more, or use fewer rows or columns",
                   file);
}

InputFile::InputFile(const std::filesystem::path& file) : name_(file.string()) {
  // A file that is saved while it is read would be part old and part new.
  for (int attempt = 0;; ++attempt) {
    const FileStamp stamp(file);
    load(file);
    if (!stamp.has_changed()) break;
    if (attempt == 10) throw InputError("{} is being written; wait until it is whole", name_);
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  if (content().starts_with("\x1f\x8b")) unpack();
}

void InputFile::load(const std::filesystem::path& file) {
  const Descriptor in(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!in || fstat(in.get(), &status) != 0)
    throw InputError("cannot read {}: {}; check the path and the permissions", name_, std::strerror(errno));
  if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode))
    throw InputError("{} is not a file; give the path of a CSV, .npy or IDX file", name_);
  if (S_ISREG(status.st_mode) && status.st_size > 0)
    copy(in.get(), status.st_size);
  else
    drain(in.get());
}

InputFile::InputFile(std::string name, std::string content) : name_(std::move(name)), size_(content.size()) {
  const auto owner = std::make_shared<std::string>(std::move(content));
  bytes_ = {owner, owner->data()};
}

InputFile InputFile::decoded(std::string encoding) const {
  if (content().starts_with("\xff\xfe") || content().starts_with("\xfe\xff")) encoding = "UTF-16";
  if (encoding == "UTF-8" || content().starts_with("\ufeff")) return *this;
  std::size_t size = 0;
  const std::unique_ptr<std::uint8_t, void (*)(void*)> text(
      u8_conv_from_encoding(encoding.c_str(), iconveh_error, bytes_.get(), size_, nullptr, nullptr, &size), std::free);
  if (!text && errno == ENOMEM) refuse_for_memory(name_);
  if (!text && errno != EILSEQ)
    throw InputError("{}: the encoding {} is not known; set encoding under [data] to a name that `iconv -l` lists",
                     name_, quote(encoding));
  if (!text)
    throw InputError(
        R"({} is not {} text, at the place that `iconv -f {} -t UTF-8` names; save the file as "CSV UTF-8")", name_,
        encoding, encoding);
  return {name_, std::string(text.get(), text.get() + size)};
}

// A mapping of the file itself would follow it when it is saved again in place.
void InputFile::copy(int descriptor, std::size_t size) {
  bytes_.reset();
  auto* bytes = static_cast<char*>(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (bytes == MAP_FAILED) refuse_for_memory(name_);
  bytes_.reset(bytes, [size](char* mapped) { munmap(mapped, size); });
  madvise(bytes, size, MADV_HUGEPAGE);
  size_ = 0;
  for (ssize_t count = 1; count > 0 && size_ < size; size_ += count)
    if (count = read(descriptor, bytes + size_, size - size_); count < 0)
      throw InputError("cannot read {}: {}; copy it to a disk", name_, std::strerror(errno));
}

void InputFile::drain(int descriptor) {
  GrowingBytes all;
  for (ssize_t count = 1; count > 0; all.size += count) {
    const auto room = all.room(name_);
    count = read(descriptor, room.data(), room.size());
    if (count < 0) throw InputError("cannot read {}: {}; copy it to a disk", name_, std::strerror(errno));
  }
  bytes_ = std::move(all.block);
  size_ = all.size;
}

// Not gzread, which drops without a word all that follows a member unless it starts as another does.
void InputFile::unpack() {
  z_stream stream{};
  if (inflateInit2(&stream, 16 + MAX_WBITS) != Z_OK) refuse_for_memory(name_);
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);
  GrowingBytes all;
  for (std::string_view rest = content();;) {
    const auto room = all.room(name_);
    const std::size_t offered = std::min<std::size_t>(rest.size(), 1 << 30);
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(rest.data()));
    stream.avail_in = offered;
    stream.next_out = reinterpret_cast<Bytef*>(room.data());
    stream.avail_out = room.size();
    const int result = inflate(&stream, Z_NO_FLUSH);
    rest.remove_prefix(offered - stream.avail_in);
    all.size += room.size() - stream.avail_out;
    if (result == Z_MEM_ERROR) refuse_for_memory(name_);
    if (result != Z_OK && result != Z_STREAM_END)
      throw InputError("{} is a damaged or incomplete gzip file, near byte {} of {}; copy or pack it again", name_,
                       size_ - rest.size(), size_);
    if (all.size > limits::unpacked_bytes && all.size > limits::unpacked_ratio * size_)
      throw InputError("{} unpacks to more than {} MB and {} times its size, which is the limit; unpack it first",
                       name_, limits::unpacked_bytes / 1'000'000, limits::unpacked_ratio);
    if (result != Z_STREAM_END) continue;
    // Zeros may pad the last member to a whole block.
    if (rest.find_first_not_of('\0') == std::string_view::npos) break;
    inflateReset(&stream);
  }
  bytes_ = std::move(all.block);
  size_ = all.size;
}

}  // namespace labelmesh::io
