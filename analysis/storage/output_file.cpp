// A report, figure or JUnit file carries a stamp with a hash of the rest of it. That is how a later
// command tells its own untouched output, which it may replace, from everything else.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/crc.hpp>
#include <fstream>

#include "analysis/storage/atomic_file.hpp"
#include "analysis/storage/results_file.hpp"
#include "sim/error.hpp"
#include "sim/inputs.hpp"

namespace askbench {
namespace {

namespace fs = std::filesystem;
using std::string_view_literals::operator""sv;

bool has_text(std::string_view bytes, std::string_view text) {
  return bytes.find(text) != std::string_view::npos;
}

std::string xml_comment(const std::string& text) { return fmt::format("<!-- {} -->\n", text); }

std::string pdf_comment(const std::string& text) { return fmt::format("% {}\n", text); }

/// A tEXt chunk: its length, type, keyword, text and CRC (PNG specification, 5.3 and 11.3.4).
std::string png_comment(const std::string& text) {
  const auto big_endian = [](std::size_t number) {
    return std::string{static_cast<char>(number >> 24U), static_cast<char>(number >> 16U),
                       static_cast<char>(number >> 8U), static_cast<char>(number)};
  };
  const std::string chunk = std::string("tEXtComment\0"sv) + text;
  boost::crc_32_type crc;
  crc.process_bytes(chunk.data(), chunk.size());
  return big_endian(chunk.size() - 4) + chunk + big_endian(crc.checksum());
}

struct OutputFormat {
  std::string_view name;
  std::string_view closing;  ///< The stamp goes before the last of these.
  std::string (*comment)(const std::string& text);
  /// Recognises what version 0.1, which left no stamp, wrote.
  bool (*from_first_release)(std::string_view bytes);

  std::string stamp_of(std::string_view bytes) const {
    return comment("Written by askbench: " + fingerprint(bytes));
  }
};

/// In the order of `OutputKind`.
constexpr std::array<OutputFormat, 5> output_formats{
    {{"a JUnit file", "</testsuite>", xml_comment,
      [](std::string_view bytes) {
        return bytes.starts_with("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=") &&
               has_text(bytes, ": bound ") && has_text(bytes, ", ratio ");
      }},
     {"a report", "</body>", xml_comment,
      [](std::string_view bytes) {
        return bytes.starts_with("<!DOCTYPE html>") &&
               has_text(bytes, "<p>It was made by askbench 0.1.0, build ");
      }},
     {"an SVG figure", "</svg>", xml_comment,
      [](std::string_view bytes) {
        return bytes.starts_with("<svg") &&
               has_text(bytes, "<title>figure0</title>\n<desc>Produced by GNUPLOT");
      }},
     {"a PDF figure", "startxref", pdf_comment,
      [](std::string_view bytes) {
        return bytes.starts_with("%PDF") && has_text(bytes, "/Count 1\n") &&
               has_text(bytes, "<< /Producer (cairo") && !has_text(bytes, "/Creator") &&
               !has_text(bytes, "/Title");
      }},
     {"a PNG figure", "\0\0\0\0IEND"sv, png_comment, [](std::string_view bytes) {
        // As rsvg-convert leaves it: 8-bit RGB, and only a white bKGD chunk before the pixels.
        return bytes.starts_with("\x89PNG") && bytes.find("\x08\x02\0\0\0"sv) == 24 &&
               bytes.find("bKGD\0\xff\0\xff\0\xff"sv) == 37 && bytes.find("IDAT") == 55;
      }}}};

const OutputFormat& format_of_output(std::string_view bytes) {
  // A report holds figures, so its format is the one that closes last.
  const OutputFormat& format = *std::ranges::max_element(
      output_formats, {}, [&](const OutputFormat& each) { return bytes.rfind(each.closing) + 1; });
  if (!has_text(bytes, format.closing)) throw std::logic_error("an output of no known format");
  return format;
}

bool is_own_output(std::string bytes, const OutputFormat& format) {
  const std::size_t closing = bytes.rfind(format.closing);
  if (closing == std::string::npos) return false;
  if (!has_text(bytes, "Written by askbench: ")) return format.from_first_release(bytes);
  const std::size_t size = format.stamp_of("").size();
  if (closing < size) return false;
  const std::string stamp = bytes.substr(closing - size, size);
  return stamp == format.stamp_of(bytes.erase(closing - size, size));
}

/// A terminal, a pipe, or a descriptor that the shell has opened, such as /dev/stdout.
bool is_output_stream(const fs::path& path) {
  std::error_code absent;
  return fs::is_character_file(path, absent) || fs::is_fifo(path, absent) ||
         path.native().starts_with("/dev/std") || path.native().starts_with("/dev/fd/");
}

void refuse_other_than(const OutputFormat& format, const fs::path& path) {
  std::error_code absent;
  if (is_output_stream(path) || !fs::exists(path, absent)) return;
  if (!fs::is_regular_file(path))
    throw InputError(fmt::format("{} is not a plain file; choose another", path.string()));
  constexpr std::size_t largest_output = std::size_t{1} << 28U;
  const File file(path);
  std::string bytes(std::min(file.size(), largest_output), '\0');
  file.read(0, bytes);
  if (!bytes.empty() && !is_own_output(std::move(bytes), format)) {
    throw InputError(
        looks_like_results(path)
            ? fmt::format("{} holds results or data; choose another file", path.string())
            : fmt::format("{} is not {} as askbench wrote it, so it is left alone; choose another "
                          "file",
                          path.string(), format.name));
  }
  refuse_read_only(path);
}

}  // namespace

void refuse_foreign_output(const fs::path& path, OutputKind kind) {
  refuse_other_than(output_formats.at(static_cast<std::size_t>(kind)), path);
}

void write_output(const fs::path& path, std::string_view bytes) {
  const OutputFormat& format = format_of_output(bytes);
  refuse_other_than(format, path);
  const std::string stamped =
      std::string(bytes).insert(bytes.rfind(format.closing), format.stamp_of(bytes));
  if (!is_output_stream(path)) {
    write_atomically(link_target(path), stamped);
  } else if (!(std::ofstream(path, std::ios::app) << stamped << std::flush)) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
  }
}

}  // namespace askbench
