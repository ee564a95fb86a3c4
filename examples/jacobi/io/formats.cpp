#include "jacobi/io/formats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

#if JACOBI_HAS_PNG
#include <png.h>
#endif

namespace jacobi {

void write_npy_header(output_file& file, sample const& shape) {
  static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
  // Version 1.0, and 118 bytes of description, which aligns the values at 128.
  constexpr char prefix[] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, 118, 0};
  std::string const description = fmt::format(
      "{:117}\n", fmt::format("{{'descr': '<f8', 'fortran_order': False, 'shape': ({}, {}), }}",
                              shape.rows, shape.columns));
  file.write(prefix, sizeof prefix);
  file.write(description.data(), description.size());
}

void write_npy_values(output_file& file, double const* values, index_t count) {
  file.write(values, static_cast<std::size_t>(count) * sizeof(double));
}

#if JACOBI_HAS_PNG

namespace {

using colour = std::array<png_byte, 3>;

colour colour_of(double value) {
  constexpr std::array<colour, 5> stops{
      {{0, 0, 0}, {80, 20, 130}, {220, 60, 40}, {255, 190, 30}, {255, 255, 255}}};
  double const position = std::clamp(value, 0.0, 1.0) * (stops.size() - 1);
  std::size_t const low = std::min(static_cast<std::size_t>(position), stops.size() - 2);
  double const fraction = position - static_cast<double>(low);
  colour mixed{};
  for (std::size_t channel = 0; channel < mixed.size(); ++channel) {
    mixed[channel] = static_cast<png_byte>(
        std::lround(stops[low][channel] * (1 - fraction) + stops[low + 1][channel] * fraction));
  }
  return mixed;
}

}  // namespace

void write_heat_map(output_file& file, sample const& shape, double const* values) {
  std::vector<colour> pixels(static_cast<std::size_t>(shape.size()));
  std::transform(values, values + shape.size(), pixels.begin(), colour_of);

  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(shape.columns);
  image.height = static_cast<png_uint_32>(shape.rows);
  image.format = PNG_FORMAT_RGB;
  png_alloc_size_t bytes = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<png_byte> encoded(bytes);
  if (png_image_write_to_memory(&image, encoded.data(), &bytes, 0, pixels.data(), 0, nullptr) ==
      0) {
    throw std::runtime_error{fmt::format("cannot encode the image: {}", image.message)};
  }
  file.write(encoded.data(), bytes);
}

#endif

}  // namespace jacobi
