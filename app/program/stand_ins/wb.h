// What the labs of "Heterogeneous Parallel Programming", ECE 408 and NVIDIA's teaching kit call in libwb.
#ifndef WARPLENS_WB_H
#define WARPLENS_WB_H

#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <sstream>
#include <string>
#include <vector>

// -i INPUT,INPUT -e EXPECTED -o OUTPUT -t TYPE
struct wbArg_t {
  std::vector<char*> inputs;
  char* expected = nullptr;
  char* output = nullptr;
  std::string type;
};

struct WarplensImage {
  int width, height, channels;
  float* data;
};
using wbImage_t = WarplensImage*;

namespace warplens_wb {

template <class... Parts>
std::string joined(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

template <class... Parts>
[[noreturn]] void quit(const Parts&... parts) {
  std::cerr << joined(parts...) << std::endl;
  exit(1);
}

inline std::string contents(const char* path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) quit("cannot read ", path);
  return {std::istreambuf_iterator<char>(file), {}};
}

struct Table {
  int rows = 0, columns = 1;
  std::vector<double> numbers;
};

// A .raw file starts with a line of its rows, and of its columns if it has several. A .csv or .tsv file does not.
inline Table table_in(const char* path) {
  std::string text = contents(path), line;
  std::replace(text.begin(), text.end(), ',', ' ');
  std::istringstream lines(text);
  Table table;
  const std::string name = path;
  const bool has_sizes = name.size() < 2 || name.compare(name.size() - 2, 2, "sv") != 0;
  if (has_sizes && std::getline(lines, line)) sscanf(line.c_str(), "%d %d", &table.rows, &table.columns);
  while (std::getline(lines, line)) {
    std::istringstream words(line);
    const size_t before = table.numbers.size();
    for (double number; words >> number;) table.numbers.push_back(number);
    if (!has_sizes && table.numbers.size() > before) ++table.rows, table.columns = table.numbers.size() - before;
  }
  if (table.rows <= 0 || table.columns <= 0 || table.numbers.size() < size_t(table.rows) * table.columns)
    quit(path, " does not hold ", table.rows, " x ", table.columns, " numbers");
  table.numbers.resize(size_t(table.rows) * table.columns);
  return table;
}

template <class T>
T* allocated(const std::vector<double>& numbers) {
  T* copy = static_cast<T*>(malloc(numbers.size() * sizeof(T)));
  std::copy(numbers.begin(), numbers.end(), copy);
  return copy;
}

template <class T>
bool verdict(const T* found, const std::vector<double>& expected, double absolute, double relative) {
  for (size_t at = 0; at < expected.size(); ++at) {
    if (fabs(found[at] - expected[at]) <= absolute + relative * fabs(expected[at])) continue;
    std::cout << "The solution is not correct: element " << at << " is " << +found[at] << ", and should be "
              << expected[at] << '.' << std::endl;
    return false;
  }
  std::cout << "The solution is correct." << std::endl;
  return true;
}

inline bool says(const char* sentence, bool result) {
  std::cout << sentence << std::endl;
  return result;
}

constexpr const char* kUnchecked = "The solution is not checked, since no -e names the expected file.";
constexpr const char* kOtherSize = "The solution is not correct: its size is not the expected one.";

inline std::map<std::string, std::chrono::steady_clock::time_point> starts;

inline void stop(const char* kind, const std::string& name) {
  const auto start = starts.find(name);
  if (start == starts.end()) return;
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start->second;
  std::cout << '[' << kind << "] " << name << ": " << time.count() << " ms" << std::endl;
}

}  // namespace warplens_wb

#define wbLog(level, ...) void(std::cout << "[" #level "] " << warplens_wb::joined(__VA_ARGS__) << std::endl)
#define wbTime_start(kind, ...) \
  void(warplens_wb::starts[warplens_wb::joined(__VA_ARGS__)] = std::chrono::steady_clock::now())
#define wbTime_stop(kind, ...) warplens_wb::stop(#kind, warplens_wb::joined(__VA_ARGS__))
#define wbAssert(condition) assert(condition)

inline wbArg_t wbArg_read(int count, char** words) {
  wbArg_t arguments;
  for (int at = 1; at + 1 < count; ++at) {
    const std::string option = words[at];
    if (option == "-e") arguments.expected = words[++at];
    if (option == "-o") arguments.output = words[++at];
    if (option == "-t") arguments.type = words[++at];
    if (option != "-i") continue;
    for (char* name = strtok(strdup(words[++at]), ","); name; name = strtok(nullptr, ","))
      arguments.inputs.push_back(name);
  }
  return arguments;
}

inline int wbArg_getInputCount(const wbArg_t& arguments) { return arguments.inputs.size(); }
inline char* wbArg_getOutputFile(const wbArg_t& arguments) { return arguments.output; }

inline char* wbArg_getInputFile(const wbArg_t& arguments, int index) {
  if (index >= 0 && index < wbArg_getInputCount(arguments)) return arguments.inputs[index];
  warplens_wb::quit("This lab reads input file ", index,
                    ". Give it arguments such as: -i input0.raw,input1.raw -e output.raw");
}

inline void* wbImport(const char* path, int* rows, int* columns, const char* type = "Real") {
  const warplens_wb::Table table = warplens_wb::table_in(path);
  if (rows) *rows = columns ? table.rows : table.rows * table.columns;
  if (columns) *columns = table.columns;
  if (strcmp(type, "Integer") == 0) return warplens_wb::allocated<int>(table.numbers);
  return warplens_wb::allocated<float>(table.numbers);
}

inline void* wbImport(const char* path, int* count, const char* type = "Real") {
  if (strcmp(type, "Text") != 0) return wbImport(path, count, nullptr, type);
  const std::string text = warplens_wb::contents(path);
  *count = text.size();
  return memcpy(malloc(text.size() + 1), text.c_str(), text.size() + 1);
}

inline wbImage_t wbImage_new(int width, int height, int channels = 3) {
  return new WarplensImage{width, height, channels,
                           static_cast<float*>(calloc(size_t(width) * height * channels, sizeof(float)))};
}

inline void wbImage_delete(wbImage_t image) {
  if (image) free(image->data);
  delete image;
}

inline int wbImage_getWidth(wbImage_t image) { return image->width; }
inline int wbImage_getHeight(wbImage_t image) { return image->height; }
inline int wbImage_getChannels(wbImage_t image) { return image->channels; }
inline float* wbImage_getData(wbImage_t image) { return image->data; }
inline void wbImage_setData(wbImage_t image, float* data) { image->data = data; }

// A binary PGM or PPM file, as numbers from 0 to 1.
inline wbImage_t wbImport(const char* path) {
  std::istringstream file(warplens_wb::contents(path));
  std::string kind, comment;
  int sizes[3] = {};
  file >> kind;
  for (int& size : sizes) {
    while ((file >> std::ws).peek() == '#') std::getline(file, comment);
    file >> size;
  }
  file.get();
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  const int channels = kind == "P5" ? 1 : 3;
  const size_t count = size_t(sizes[0]) * sizes[1] * channels;
  if ((kind != "P5" && kind != "P6") || *std::min_element(sizes, sizes + 3) <= 0 || sizes[2] > 255 ||
      bytes.size() < count)
    warplens_wb::quit(path, " is no whole P5 or P6 image with a byte a channel");
  wbImage_t image = wbImage_new(sizes[0], sizes[1], channels);
  for (size_t at = 0; at < count; ++at) image->data[at] = uint8_t(bytes[at]) / float(sizes[2]);
  return image;
}

// To jagged diagonals: the rows go by falling length, and the first entry of each comes before any second one.
inline void CSRToJDS(int count, const int* starts, const int* columns, const float* values, int** order, int** lengths,
                     int** diagonals, int** jagged_columns, float** jagged_values) {
  const auto length_of = [&](int row) { return starts[row + 1] - starts[row]; };
  std::vector<double> rows, row_lengths, diagonal_starts, entry_columns, entry_values;
  for (int row = 0; row < count; ++row) rows.push_back(row);
  std::stable_sort(rows.begin(), rows.end(), [&](int one, int other) { return length_of(one) > length_of(other); });
  for (const int row : rows) row_lengths.push_back(length_of(row));
  for (int step = 0; count > 0 && step < row_lengths[0]; ++step) {
    diagonal_starts.push_back(entry_values.size());
    for (const int row : rows) {
      if (step >= length_of(row)) break;
      entry_columns.push_back(columns[starts[row] + step]);
      entry_values.push_back(values[starts[row] + step]);
    }
  }
  *order = warplens_wb::allocated<int>(rows);
  *lengths = warplens_wb::allocated<int>(row_lengths);
  *diagonals = warplens_wb::allocated<int>(diagonal_starts);
  *jagged_columns = warplens_wb::allocated<int>(entry_columns);
  *jagged_values = warplens_wb::allocated<float>(entry_values);
}

template <class T>
bool wbSolution(const wbArg_t& arguments, const T* found, int rows, int columns = 1) {
  if (!arguments.expected) return warplens_wb::says(warplens_wb::kUnchecked, false);
  const warplens_wb::Table table = warplens_wb::table_in(arguments.expected);
  const bool is_turned = columns > 1 && table.columns > 1 && columns != table.columns;
  if (is_turned || table.numbers.size() != size_t(rows) * columns)
    return warplens_wb::says(warplens_wb::kOtherSize, false);
  const double tolerance = std::is_integral<T>::value ? 0 : 0.01;  // the files have two decimals
  return warplens_wb::verdict(found, table.numbers, tolerance, tolerance);
}

inline bool wbSolution(const wbArg_t& arguments, wbImage_t found) {
  if (!arguments.expected) return warplens_wb::says(warplens_wb::kUnchecked, false);
  wbImage_t image = wbImport(arguments.expected);
  const bool is_alike =
      image->width == found->width && image->height == found->height && image->channels == found->channels;
  const std::vector<double> expected(image->data, image->data + size_t(image->width) * image->height * image->channels);
  wbImage_delete(image);
  return is_alike ? warplens_wb::verdict(found->data, expected, 0.01, 0)
                  : warplens_wb::says(warplens_wb::kOtherSize, false);
}

#endif
