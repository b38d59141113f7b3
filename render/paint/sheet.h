#pragma once

// How an array lies on the page: a tile of rows and columns for each slice. A tile reaches past the array where
// there are idle threads or refused accesses to show. A long, thin matrix is cut into bands, with a tile for each.

#include "cuda/trace/survey.h"

namespace warplens::render {

// How the trace shows threads and elements to line up, if it does. Then a cell past the edge has a thread too.
enum class Lineup : uint8_t { kNone, kByPlace, kById };

struct Cell {
  bool exists = false;     // on a tile
  bool has_index = false;  // not to the right of the array or below a slice
  int64_t x = 0, y = 0, z = 0;
  int64_t index = 0;  // may lie outside the array
};

struct Sheet {
  int64_t elements = 0;
  int64_t width = 1, height = 1, depth = 1;  // of the array; one dimension is wrapped into rows
  int64_t columns = 1, rows = 1;             // of a slice, with what lies past its edge
  int64_t rows_above = 0;                    // of those, before the array
  int64_t first_slice = 0, slices = 1;
  int64_t tile_columns = 1, tile_rows = 1;  // less than a slice's only for bands
  int64_t tiles = 1, tiles_across = 1;
  int64_t gap = 0;  // in cells, between tiles
  Lineup lineup = Lineup::kNone;
  bool is_line = false;  // its rows are not the array's own

  WARPLENS_SHARED int64_t all_columns() const { return tiles_across * (tile_columns + gap) - gap; }
  WARPLENS_SHARED int64_t all_rows() const { return ceil_div(tiles, tiles_across) * (tile_rows + gap) - gap; }
  WARPLENS_SHARED bool has_bands() const { return tiles > slices; }
  WARPLENS_SHARED bool is_element(const Cell& cell) const {
    return cell.has_index && cell.index >= 0 && cell.index < elements;
  }

  WARPLENS_SHARED Cell at(int64_t x, int64_t y, int64_t z) const {
    const bool has_index = x >= 0 && x < width && (depth == 1 || (y < height && (y >= 0 || z == 0)));
    return {true, has_index, x, y, z, (z * height + y) * width + x};
  }

  WARPLENS_SHARED Cell locate(int64_t column, int64_t row) const {
    if (column < 0 || row < 0) return {};
    int64_t slice = first_slice;
    if (tiles > 1) {
      const int64_t across = column / (tile_columns + gap), down = row / (tile_rows + gap);
      const int64_t tile = down * tiles_across + across;
      column -= across * (tile_columns + gap);
      row -= down * (tile_rows + gap);
      if (across >= tiles_across || tile >= tiles || column >= tile_columns || row >= tile_rows) return {};
      if (tile_columns < columns) column += tile * tile_columns;
      if (tile_rows < rows) row += tile * tile_rows;
      if (!has_bands()) slice += tile;
    }
    return column < columns && row < rows ? at(column, row - rows_above, slice) : Cell{};
  }

  // The column itself if it is on a tile, else the next tile's first.
  WARPLENS_SHARED int64_t past_gap(int64_t column) const {
    const int64_t within = tiles > 1 ? column % (tile_columns + gap) : 0;
    return within < tile_columns ? column : column - within + tile_columns + gap;
  }

  // The other way, for a cell that is on a tile.
  WARPLENS_SHARED int64_t tile_of(int64_t x, int64_t y, int64_t z) const {
    return x / tile_columns + (rows_above + y) / tile_rows + z - first_slice;
  }
  WARPLENS_SHARED int64_t column_of(int64_t x, int64_t y, int64_t z) const {
    return tile_of(x, y, z) % tiles_across * (tile_columns + gap) + x % tile_columns;
  }
  WARPLENS_SHARED int64_t row_of(int64_t x, int64_t y, int64_t z) const {
    return tile_of(x, y, z) / tiles_across * (tile_rows + gap) + (rows_above + y) % tile_rows;
  }

  // From a cell to its tile's edge.
  WARPLENS_SHARED int64_t columns_left(int64_t x) const { return tile_columns - (tiles > 1 ? x % tile_columns : x); }
  WARPLENS_SHARED int64_t rows_left(int64_t y) const { return tile_rows - (rows_above + y) % tile_rows; }

  // The thread that lines up with a cell, or -1.
  WARPLENS_SHARED int64_t thread_for(const Cell& cell, const Geometry& geometry) const {
    if (!cell.exists || cell.y < 0) return -1;
    if (lineup == Lineup::kByPlace) return thread_at(geometry, cell.x, cell.y, cell.z);
    const bool has_thread =
        cell.has_index && static_cast<uint64_t>(cell.index) < geometry.grid.volume() * geometry.block.volume();
    return lineup == Lineup::kById && has_thread ? cell.index : -1;
  }

  bool operator==(const Sheet&) const = default;
};

}  // namespace warplens::render
