#include "oracles/data/formats/mat_layout.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <array>
#include <boost/endian/conversion.hpp>

#include "oracles/data/formats/format.hpp"

namespace askbench {
namespace {

constexpr std::size_t mat_header_size = 128;

/// Whether there is the header of version 5 or 7.3: text, a version, and a mark of the byte order.
bool has_mat_header(std::string_view bytes) {
  if (bytes.size() < mat_header_size || bytes[0] == 0) return false;
  using std::string_view_literals::operator""sv;
  return std::ranges::count(std::array{"\0\1IM"sv, "\1\0MI"sv, "\0\2IM"sv, "\2\0MI"sv},
                            bytes.substr(mat_header_size - 4, 4)) > 0;
}

std::size_t word_at(std::string_view bytes, std::size_t at, bool big_endian) {
  const auto* start = reinterpret_cast<const unsigned char*>(&bytes[at]);
  return big_endian ? boost::endian::load_big_u32(start) : boost::endian::load_little_u32(start);
}

/// Version 4 has no signature. A variable starts with five words: a type, whose thousands tell the
/// byte order; rows; columns; whether it is complex; and the length of the name that follows.
bool is_mat_version_4(std::string_view bytes, bool big_endian) {
  if (bytes.size() < 22) return false;
  const std::size_t type = word_at(bytes, 0, big_endian) - (big_endian ? 1000 : 0);
  const std::size_t name_size = word_at(bytes, 16, big_endian);
  return type <= 52 && word_at(bytes, 12, big_endian) <= 1 && name_size >= 2 && name_size <= 64 &&
         bytes.find('\0', 20) == 19 + name_size;
}

bool passes_zlib_checksum(std::string_view packed) {
  const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  state->crc_flag = ISAL_ZLIB;
  // ISA-L does not write to its input.
  state->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(packed.data()));
  state->avail_in = static_cast<std::uint32_t>(packed.size());
  std::vector<std::uint8_t> discarded(std::size_t{1} << 18U);
  do {
    state->next_out = discarded.data();
    state->avail_out = static_cast<std::uint32_t>(discarded.size());
    if (isal_inflate(state.get()) != ISAL_DECOMP_OK) return false;
  } while (state->block_state != ISAL_BLOCK_FINISH && state->avail_out == 0);
  return state->block_state == ISAL_BLOCK_FINISH;
}

}  // namespace

bool is_mat(std::string_view bytes) {
  return has_mat_header(bytes) || is_mat_version_4(bytes, false) || is_mat_version_4(bytes, true);
}

// Each variable is a word for its type, a word for its size, and that many bytes.
void refuse_damaged_mat(std::string_view bytes) {
  if (!has_mat_header(bytes)) return;
  constexpr std::size_t compressed = 15;
  const bool big_endian = bytes[mat_header_size - 1] == 'I';
  for (bytes.remove_prefix(mat_header_size); !bytes.empty();) {
    if (bytes.size() < 8 || word_at(bytes, 4, big_endian) > bytes.size() - 8)
      throw FormatError("it is a MAT file that is truncated or damaged");
    const std::string_view variable = bytes.substr(8, word_at(bytes, 4, big_endian));
    if (word_at(bytes, 0, big_endian) == compressed && !passes_zlib_checksum(variable))
      throw FormatError("it is a MAT file whose compressed data is damaged");
    bytes.remove_prefix(8 + variable.size());
  }
}

}  // namespace askbench
