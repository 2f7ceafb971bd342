#include <fmt/core.h>
#include <zip.h>

#include "oracles/data/formats/archive.hpp"
#include "oracles/data/formats/other_formats.hpp"
#include "sim/math/buffer.hpp"

namespace askbench {
namespace {

constexpr std::string_view npy_suffix = ".npy";

/// A zip file of NPY files.
class Npz final : public Archive {
 public:
  explicit Npz(Bytes bytes) : bytes_(std::move(bytes)) {
    zip_source_t* source =
        zip_source_buffer_create(bytes_.view.data(), bytes_.view.size(), 0, nullptr);
    zip_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
    if (!zip_) {
      zip_source_free(source);
      throw FormatError("it is a zip file that is truncated or damaged");
    }
  }

  std::string format() const override { return "NPZ"; }

  std::vector<std::string> names() const override {
    std::vector<std::string> names;
    std::vector<std::string> others;
    for (zip_int64_t index = 0; index < zip_get_num_entries(zip_.get(), 0); ++index) {
      const char* name = zip_get_name(zip_.get(), static_cast<zip_uint64_t>(index), 0);
      if (const std::string_view file = name == nullptr ? "" : name; file.ends_with(npy_suffix)) {
        names.emplace_back(file.substr(0, file.size() - npy_suffix.size()));
      } else {
        others.emplace_back(file);
      }
    }
    if (names.empty()) refuse_other_zip(others);
    return names;
  }

  Array array(const std::string& name) const override {
    const std::string file = name + std::string(npy_suffix);
    zip_stat_t entry{};
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> stream(
        zip_fopen(zip_.get(), file.c_str(), 0), zip_fclose);
    if (!stream || zip_stat(zip_.get(), file.c_str(), 0, &entry) != 0)
      throw FormatError(zip_strerror(zip_.get()));
    if (entry.size > most_unpacked_bytes) {
      throw FormatError(
          fmt::format("it unpacks to {} bytes and the limit is {}; save it as NPY, which is mapped",
                      entry.size, most_unpacked_bytes));
    }
    // Reading past the end is what makes libzip compare the checksum.
    const auto content = std::make_shared<Buffer<char>>(entry.size + 1);
    std::size_t size = 0;
    for (zip_int64_t got = 1; got != 0 && size <= entry.size;
         size += static_cast<std::size_t>(got)) {
      got = zip_fread(stream.get(), &content->span()[size], entry.size + 1 - size);
      if (got < 0)
        throw FormatError(fmt::format("it is damaged ({})", zip_file_strerror(stream.get())));
    }
    return read_npy({{content->span().data(), size}, content});
  }

 private:
  Bytes bytes_;
  std::unique_ptr<zip_t, void (*)(zip_t*)> zip_{nullptr, zip_discard};
};

}  // namespace

std::unique_ptr<Archive> open_npz(const Bytes& bytes) { return std::make_unique<Npz>(bytes); }

}  // namespace askbench
