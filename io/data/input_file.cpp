#include "io/data/input_file.hpp"

#include <cstring>

#include <fcntl.h>
#include <iconv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "config/error.hpp"
#include "io/data/limits.hpp"
#include "io/data/text.hpp"
#include "io/files.hpp"

namespace labelmesh::io {

void refuse_for_memory(const std::string& file) {
  throw InputError("{} does not fit in the memory that this process may use; allow more, or use fewer rows or columns",
                   file);
}

InputFile::InputFile(const std::filesystem::path& file) : name_(file.string()) {
  Descriptor in(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!in || fstat(in.get(), &status) != 0)
    throw InputError("cannot read {}: {}; check the path", name_, std::strerror(errno));
  if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode))
    throw InputError("{} is not a file; give the path of a CSV, .npy or IDX file", name_);
  char start[2] = {};
  if (pread(in.get(), start, 2, 0) != 2 || std::string_view(start, 2) == "\x1f\x8b") {
    unpack(in.release());
    return;
  }
  size_ = status.st_size;
  void* mapped = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, in.get(), 0);
  if (mapped == MAP_FAILED && errno == ENOMEM) refuse_for_memory(name_);
  if (mapped == MAP_FAILED) throw InputError("cannot read {}: {}; copy it to a disk", name_, std::strerror(errno));
  bytes_.reset(static_cast<char*>(mapped), [size = size_](char* bytes) { munmap(bytes, size); });
}

InputFile::InputFile(std::string name, std::string content) : name_(std::move(name)), size_(content.size()) {
  const auto owner = std::make_shared<std::string>(std::move(content));
  bytes_ = {owner, owner->data()};
}

InputFile InputFile::decoded(std::string encoding) const {
  if (content().starts_with("\xff\xfe") || content().starts_with("\xfe\xff")) encoding = "UTF-16";
  if (encoding == "UTF-8" || content().starts_with("\ufeff")) return *this;
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw InputError("{}: the encoding {} is not known; use a name that iconv -l lists", name_, quote(encoding));
  const std::unique_ptr<void, int (*)(iconv_t)> owner(converter, iconv_close);
  std::string text(3 * size_, '\0');
  char* from = const_cast<char*>(bytes_.get());
  char* to = text.data();
  std::size_t unread = size_;
  std::size_t room = text.size();
  if (iconv(converter, &from, &unread, &to, &room) == static_cast<std::size_t>(-1))
    throw InputError(R"({}: byte {} is not {} text; save the file as "CSV UTF-8")", name_, size_ - unread + 1,
                     encoding);
  text.resize(text.size() - room);
  return {name_, std::move(text)};
}

// zlib passes other bytes through, so this reads pipes too.
void InputFile::unpack(int descriptor) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> in(gzdopen(descriptor, "rb"), gzclose);
  if (!in) refuse_for_memory(name_);
  constexpr unsigned step = 1 << 22;
  gzbuffer(in.get(), 1 << 17);
  // realloc moves the pages of a large block without copying them.
  std::unique_ptr<char, void (*)(void*)> buffer(nullptr, std::free);
  for (int count = step; count == step; size_ += std::max(count, 0)) {
    if (size_ > limits::unpacked_bytes && !gzdirect(in.get()) && size_ > limits::unpacked_ratio * gzoffset(in.get()))
      throw InputError("{} unpacks to more than {} MB and {} times its size, which is the limit; unpack it first",
                       name_, limits::unpacked_bytes / 1'000'000, limits::unpacked_ratio);
    char* old = buffer.release();
    auto* grown = static_cast<char*>(std::realloc(old, size_ + step));
    buffer.reset(grown ? grown : old);
    if (!grown) refuse_for_memory(name_);
    count = gzread(in.get(), grown + size_, step);
  }
  int error = Z_OK;
  gzerror(in.get(), &error);
  if (error != Z_OK) throw InputError("{} is a damaged or incomplete gzip file; copy it again", name_);
  bytes_ = std::move(buffer);
}

}  // namespace labelmesh::io
