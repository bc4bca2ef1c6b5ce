// Lets a table be sorted by its own columns: what is left of its rows becomes the payloads.
#pragma once

#include <vector>

#include "../data/key.hpp"

namespace zipstride::detail {

// The parts of each row before and after `key`, if that is one of several columns in `table`.
inline bool split_around(const Column& table, const Column& key, Column (&parts)[2]) {
  if (table.data == nullptr) return false;  // In a dry run, columns may have no memory.
  const auto offset = static_cast<Index>(reinterpret_cast<std::uintptr_t>(key.data) -
                                         reinterpret_cast<std::uintptr_t>(table.data));
  if (key.size != table.size || (key.size > 1 && key.stride != table.stride)) return false;
  parts[0] = parts[1] = table;
  if (table.cells == 1) {
    if (offset < 0 || offset + key.width > table.width) return false;
    parts[0].width = offset;
    parts[1].data += offset + key.width;
    parts[1].width -= offset + key.width;
    return true;
  }
  const Index cell = table.cell_stride == 0 ? -1 : offset / table.cell_stride;
  if (key.width != table.width || cell < 0 || cell >= table.cells ||
      cell * table.cell_stride != offset)
    return false;
  parts[0].cells = cell;
  parts[1].cells -= cell + 1;
  if (parts[1].cells != 0) parts[1].data += offset + table.cell_stride;
  return true;
}

class PayloadsBesideKeys {
 public:
  PayloadsBesideKeys(Span<const Column> payloads, const KeySet& keys) : payloads_(payloads) {
    for (const Key& key : keys.columns) {
      for (int i = 0; i < payloads_.count; ++i) {
        Column parts[2];
        // A payload that is the key and nothing else is left for the check of overlaps.
        if (!split_around(payloads_[i], key.column, parts) ||
            (!is_split_ && payloads_[i].item_bytes() == key.column.width))
          continue;
        if (!std::exchange(is_split_, true)) owned_.assign(payloads_.begin(), payloads_.end());
        owned_.erase(owned_.begin() + i);
        for (const Column& part : parts) {
          if (part.item_bytes() != 0) owned_.push_back(part);
        }
        payloads_ = {owned_.data(), static_cast<int>(owned_.size())};
        break;
      }
    }
  }

  Span<const Column> columns() const { return payloads_; }

 private:
  Span<const Column> payloads_;
  std::vector<Column> owned_;
  bool is_split_ = false;
};

}  // namespace zipstride::detail
